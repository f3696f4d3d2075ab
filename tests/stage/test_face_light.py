import cv2
import numpy as np
import pytest

from tests.stage.rig import SIZE, figure, matte_of

# From the palest skin to the deepest, each in good light.
SKINS = [
    *((244, 226, 212), (238, 204, 178), (222, 178, 140), (198, 148, 108)),
    *((164, 114, 78), (128, 84, 58), (92, 60, 44), (62, 44, 36), (42, 33, 29)),
]
CHEEK = np.s_[78:88, 150:170]


def portrait(skin, light=1.0, noise=0.0, seed=0):
    """Dark clothes, and a room that is bright whatever the light on the face."""
    rgb, alpha, heads = figure()
    rgb[:] = 30
    cv2.circle(rgb, (160, 72), 27, skin, -1)
    for x in (151, 169):
        cv2.ellipse(rgb, (x, 66), (4, 2), 0, 0, 360, (190, 184, 178), -1)
    lit = rgb * np.float32(light) + np.random.default_rng(seed).normal(0, noise, rgb.shape)
    lit[alpha == 0] = 250
    return matte_of(np.uint8(lit.round().clip(0, 255)), alpha, heads)


def cheek(rgb):
    return rgb[CHEEK].mean((0, 1))


@pytest.mark.parametrize("skin", SKINS)
def test_a_well_lit_face_is_left_as_it_is(rig, skin):
    lit, plain = rig(face_light=1), rig()
    for _ in range(3):
        assert np.array_equal(lit.rgb(portrait(skin), 1), plain.rgb(portrait(skin), 1))


@pytest.mark.parametrize("skin", SKINS)
def test_a_dim_face_gets_its_own_tone_back_and_the_backdrop_stays(rig, skin):
    rgb = rig(face_light=1, background="#406080").rgb(portrait(skin, 0.4))
    assert np.abs(cheek(rgb) - skin).max() < 0.18 * max(skin) + 3
    assert np.abs(cheek(rgb) / cheek(rgb).sum() - np.divide(skin, sum(skin))).max() < 0.02
    assert np.abs(rgb[5, 5].astype(int) - (64, 96, 128)).max() <= 2


def test_the_strength_says_how_far(rig):
    off, half, full = (
        cheek(rig(face_light=share).rgb(portrait(SKINS[2], 0.35))).mean() for share in (0, 0.5, 1)
    )
    assert off + 20 < half < full - 20


def test_a_screens_blue_is_taken_off_the_face(rig):
    matte = portrait(SKINS[2], (0.3, 0.4, 0.55))
    (red, _, blue), (lit_red, _, lit_blue) = (
        cheek(rig(face_light=share).rgb(matte)) for share in (0, 1)
    )
    assert red < blue and lit_red > lit_blue + 10


def test_it_follows_a_change_of_light_smoothly(rig):
    stage, dim = rig(face_light=1), portrait(SKINS[3], 0.4)
    stage.rgb(portrait(SKINS[3]))
    levels = [cheek(stage.rgb(dim)).mean() for _ in range(120)]
    assert levels[-1] > 2 * levels[0] and np.abs(np.diff(levels)).max() < 6


def test_noise_is_held_down_and_motion_leaves_no_trail(rig):
    stage = rig(face_light=1)
    shots = [portrait(SKINS[3], 0.4, noise=3, seed=seed) for seed in range(20)]
    *_, before, after = (stage.picture(shot).i420[CHEEK].astype(float) for shot in shots)
    raw = [shot.foreground.y[CHEEK].astype(float) for shot in shots[-2:]]
    gain = (after.mean() - 16) / (raw[1].mean() - 16)
    assert gain > 2 and (after - before).std() < 0.5 * gain * (raw[1] - raw[0]).std()
    rgb, alpha, heads = figure()
    assert cheek(stage.rgb(matte_of(np.zeros_like(rgb), alpha, heads))).max() < 6


def test_a_head_beyond_the_frame_changes_nothing(rig):
    rgb, alpha, _ = figure()
    matte = matte_of(rgb // 4, alpha, figure(SIZE, x=1.4)[2])
    assert np.array_equal(rig(face_light=1).rgb(matte), rig().rgb(matte))
