"""Soft edges, steadiness, and the three sliders."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.settings import Settings
from app.stage.stage import Stage
from gpu_kernels.cpu import HOST
from segmentation.frame import Frame, Lens
from segmentation.views import BLUE, ORANGE
from tests.segmentation.studio import BEST, SKIN, Layer, Studio

LARGE = 640, 360


def test_hair_gets_its_true_share():
    studio = Studio(LARGE)
    studio.scan()
    studio.shoot(studio.person(halo=0.04), frames=8)
    wisps = (studio.truth > 0.2) & (studio.truth < 0.8) & (studio.y < 0.42)
    assert np.abs(studio.alpha - studio.truth)[wisps].mean() < 0.12


@pytest.mark.parametrize("slide", [0, 255])
def test_the_rooms_colour_leaves_no_fringe(slide):
    studio = Studio(LARGE)
    studio.shoot(studio.person(halo=0.04), frames=8)
    look = Settings(background="#" + f"{slide:02x}" * 3, match_light=False)
    picture = Stage(HOST, LARGE, live=False).compose(studio.frame, studio.matte, look).rgb()
    truth, alpha = studio.truth[..., None], studio.alpha[..., None]
    wisps = (studio.truth > 0.1) & (studio.truth < 0.9) & (studio.y < 0.42)

    def tint(composite):
        """The room is green and the hair is not."""
        wrong = (composite - studio.premultiplied - (1 - truth) * slide)[wisps].mean(0)
        return abs(wrong[1] - wrong[0])

    assert tint(picture) < 0.5 * tint(alpha * studio.frame.color + (1 - alpha) * slide)


def test_still_edges_do_not_shimmer():
    studio = Studio(LARGE)
    person = studio.person(halo=0.02)
    studio.shoot(person, frames=15)
    mattes = np.array([studio.shoot(person) for _ in range(12)])
    edge = (mattes.mean(0) > 0.1) & (mattes.mean(0) < 0.9)
    assert np.abs(np.diff(mattes, axis=0))[:, edge].mean() < 0.015


def test_a_fast_hand_leaves_no_trail():
    studio = Studio()
    studio.shoot(studio.person(-0.4), frames=10)
    for x in (0.1, 0.25, 0.4, 0.25, 0.1):
        hand = np.maximum(studio.disc(x, 0.4, 0.08), studio.box(x - 0.04, 0.4, x + 0.04, 2))
        studio.shoot([*studio.person(-0.4), Layer(hand, SKIN, 0.75)])
        assert studio.leak < 0.01
        assert studio.shown([Layer(hand, 0, 0)]) > 0.95


def share_of(color, view):
    tint = np.sign(color[0] - color[2])
    return (tint * (view[..., 0].astype(int) - view[..., 2]) > 40).mean()


def test_the_margin_runs_from_colour_everywhere_to_depth_alone():
    by_color, by_depth, errors = [], [], []
    for margin in (0, 0.8, 1):
        studio = Studio(LARGE, margin=margin)
        studio.shoot(studio.person(), frames=3)
        view = studio.segmenter.view("decider")
        by_color.append(share_of(ORANGE, view))
        by_depth.append(share_of(BLUE, view))
        errors.append(studio.error)
    assert by_color[0] > by_color[1] > by_color[2] == 0
    assert by_depth[0] < by_depth[2] / 10
    assert errors[0] < 0.75 * errors[2]


def test_softness_runs_from_hard_to_feathered_and_never_spreads_outwards():
    soft, leaks = [], []
    for softness in (0, 0.5, 1):
        studio = Studio(softness=softness)
        alpha = studio.shoot(studio.person(halo=0.02), frames=3)
        soft.append(((alpha > 0.05) & (alpha < 0.95)).sum())
        leaks.append(alpha[studio.truth == 0].sum())
    assert 2 * soft[0] < soft[1] < soft[2] / 1.2
    assert leaks[2] <= leaks[1]


def test_reach_says_where_the_room_begins():
    shown = []
    for reach_m in (0.1, 0.6):
        studio = Studio(networks=BEST, reach_m=reach_m)
        studio.shoot(studio.person(), frames=10)
        flag = Layer(studio.box(0.1, 0.3, 0.5, 0.7), (170, 60, 30), 1.2)
        studio.shoot([flag, *studio.person()], frames=8)
        shown.append(studio.shown([Layer(studio.box(0.3, 0.33, 0.47, 0.55), 0, 0)]))
    assert shown[0] < 0.05 and shown[1] > 0.95


@pytest.mark.parametrize("size", [(854, 480), (480, 640), (641, 361), (1920, 1080)])
def test_every_size_gives_the_same_cut_out(size):
    studio = Studio(size)
    assert studio.shoot(studio.person(depth_m=1.1), frames=2).shape == size[::-1]
    assert studio.error < 0.6
    for name in ("depth", "zone", "decider", "matte"):
        assert studio.segmenter.view(name).shape == studio.frame.color.shape


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(16, 200), st.integers(16, 200), st.integers(0, 2**16), st.floats(0, 1))
def test_any_frames_give_a_matte_that_stays_near_the_speakers_cells(width, height, seed, margin):
    random, studio = np.random.default_rng(seed), Studio((width, height), margin=margin)

    def blotches(*channels):
        coarse = random.random((*random.integers(1, 9, 2), *channels), np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_NEAREST)

    for index in range(4):
        color = (300 * blotches(3) - 20).clip(0, 255).astype(np.uint8)
        depth = (random.choice([2000, 65535]) * blotches() * (blotches() > 0.2)).astype(np.uint16)
        studio.segment(Frame(color, index // 2 / 30, Lens.usual(width, height), depth))
        near = cv2.dilate(studio.matte.speaker, np.ones((17, 17), np.uint8))
        near = cv2.resize(near, (width, height), interpolation=cv2.INTER_NEAREST)
        assert not studio.alpha[near == 0].any()
        assert np.isfinite(studio.segmenter.refiner.coarse.colors.fields).all()
