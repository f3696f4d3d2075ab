from dataclasses import replace

import cv2
import numpy as np
import pytest

from app.sources.bars import Bars
from app.sources.orientation import Orientation
from app.stage.geometry import WHOLE, Rect
from segmentation.depth.registration import inverse_depth_on_grid
from segmentation.frame import DepthCamera, Frame, Lens

WAYS = [(degrees, flip) for degrees in (0, 90, 180, 270) for flip in (False, True)]
PICTURE = np.random.default_rng(0).integers(60, 255, (180, 320, 3), np.uint8)


def turned(picture, degrees, flip):
    picture = np.rot90(picture, -degrees // 90)
    return picture[:, ::-1] if flip else picture


def frame_of(color, time_s=0.0):
    return Frame(color, time_s, Lens.usual(*color.shape[1::-1]))


@pytest.mark.parametrize("crop", [WHOLE, Rect(0.25, 0, 0.5, 1)])
@pytest.mark.parametrize(("degrees", "flip"), WAYS)
def test_raw_depth_lands_where_the_turned_colour_is(degrees, flip, crop):
    depth = cv2.resize(np.uint16(600 + 8 * PICTURE[:6, :8, 0].astype(int)), (640, 480))
    rotation = tuple(cv2.Rodrigues(np.array([0.02, -0.03, 0.05]))[0].flat)
    bend = 0.1, -0.05, 0.03, -0.04, 0.01
    camera = DepthCamera(Lens(300, 305, 322, 236), rotation, (0.03, 0.01, 0.002), 0.05, bend)
    frame = Frame(PICTURE, 0.0, Lens(230, 240, 150, 97), depth, depth_camera=camera)
    columns = np.s_[:, round(80 * crop.x) : round(80 * crop.right)]
    expected = turned(inverse_depth_on_grid(frame, depth, (45, 80))[columns], degrees, flip)
    upright = Orientation(degrees, flip, crop).frame(frame)
    found = inverse_depth_on_grid(upright, upright.depth, expected.shape)
    assert np.quantile(np.abs(found / expected - 1), 0.99) < 0.01
    assert upright.color.flags.c_contiguous


@pytest.mark.parametrize(("degrees", "flip"), WAYS)
def test_colour_aligned_depth_and_areas_turn_together(degrees, flip):
    color, area = PICTURE.copy(), Rect(0.3, 0.1, 0.2, 0.4)
    color[18:90, 96:160] = 0
    orientation = Orientation(degrees, flip, Rect(0.25, 0, 0.5, 1))
    upright = orientation.frame(replace(frame_of(color), depth=np.uint16(color[..., 0])))
    assert np.array_equal(upright.color, turned(color[:, 80:240], degrees, flip))
    assert np.array_equal(upright.depth, upright.color[..., 0])
    box = np.divide(cv2.boundingRect(np.uint8(upright.depth == 0)), upright.size * 2)
    assert orientation.upright(area) == pytest.approx(box)
    assert orientation.in_source(Rect(*box)) == pytest.approx(area)
    whole = orientation.with_bars(upright.depth, (320, 180))
    color[:, :80] = color[:, 240:] = 0
    assert np.array_equal(whole, turned(color[..., 0], degrees, flip))


def test_upside_down_the_shadows_change_sides_and_a_pair_changes_places():
    with_depth = replace(frame_of(PICTURE), depth=np.ones((180, 320), np.uint16))
    assert Orientation(180).frame(with_depth).imagers_m == (-0.065, -0.015)
    pair = replace(frame_of(PICTURE), right=np.roll(PICTURE, -5, 1), baseline_m=0.06)
    upright = Orientation(180).frame(pair)
    assert np.array_equal(upright.right, np.roll(upright.color, -5, 1))
    assert Orientation(90).frame(pair).right is None


def boxed(across, down, level=0):
    color = cv2.copyMakeBorder(
        cv2.blur(PICTURE, (5, 5)), down, down, across, across, 0, value=(level,) * 3
    )
    return cv2.imdecode(cv2.imencode(".jpg", color)[1], cv2.IMREAD_COLOR)


@pytest.mark.parametrize(("across", "down", "level"), [(101, 0, 0), (0, 30, 16), (53, 21, 3)])
def test_bars_are_cropped(across, down, level):
    frame = frame_of(boxed(across, down, level))
    color = Orientation(crop=Bars().crop(frame)).frame(frame).color
    assert color.min() > 60 and color.shape[0] >= 168 and color.shape[1] >= 308


def test_a_dark_room_has_no_bars():
    fading = np.uint8(PICTURE * np.sin(np.linspace(0, np.pi, 320))[:, None] ** 4)
    one_sided = PICTURE.copy()
    one_sided[:, :80] = 0
    for color in fading, one_sided, np.zeros_like(PICTURE):
        assert Bars().crop(frame_of(color)) == WHOLE


def test_the_crop_outlasts_a_covered_lens_and_ends_with_the_bars():
    bars, color = Bars(), boxed(100, 0)
    crop = bars.crop(frame_of(color))
    assert all(bars.crop(frame_of(0 * color, time_s)) == crop != WHOLE for time_s in (1, 2, 3))
    full = cv2.resize(PICTURE, color.shape[1::-1])
    assert [bars.crop(frame_of(full, time_s)) for time_s in (4, 5)] == [crop, WHOLE]
