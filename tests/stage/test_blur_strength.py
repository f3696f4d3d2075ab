import cv2
import numpy as np
import pytest

from app.stage.blur import hidden_letters
from tests.stage.rig import figure, matte_of

SIZE = 640, 360


def contrast(rig, strength, period, depth_m=None):
    """What is left of black and white stripes, whose period is a share of the height."""
    rgb, alpha, heads = figure(SIZE, x=0.85)
    stripes = np.sin(2 * np.pi * np.arange(SIZE[1]) / (period * SIZE[1])) > 0
    rgb = np.where(alpha[..., None], rgb, 255 * stripes[:, None, None]).astype(np.uint8)
    depth = None if depth_m is None else np.where(alpha, 1.0, depth_m)
    picture = rig(SIZE, background="blur", blur=strength).rgb(matte_of(rgb, alpha, heads, depth))
    return np.ptp(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[110:250, 150]) / 255


def test_the_blur_grows_with_the_strength_and_with_depth(rig):
    weak, middling, full = (contrast(rig, strength, 0.2) for strength in (0, 0.5, 1))
    assert weak > 0.9 > middling > 0.1 > full
    assert contrast(rig, 0, 0.08, depth_m=1.2) > 1.3 * contrast(rig, 0, 0.08, depth_m=4)


@pytest.mark.parametrize("strength", [0, 0.25, 0.5, 0.75, 1])
def test_writing_of_the_stated_height_is_gone_even_just_behind_the_speaker(rig, strength):
    """An E is two and a half periods of stripes. What is left of them is a faint moiré."""
    assert contrast(rig, strength, hidden_letters(strength) / 2.5, depth_m=1.05) < 0.25
