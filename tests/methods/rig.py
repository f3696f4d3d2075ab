"""The generated studio, with a second camera."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from app.extras import missing_for
from segmentation.methods import METHODS
from tests.segmentation.studio import Studio

PAPERS = [name for name in METHODS if name != "fusion"]
AT_HAND = [name for name in METHODS if not missing_for(name)]
STEREO = "ldp", "lgc"
BASELINE_M = 0.06


class StereoStudio(Studio):
    """It has no depth sensor. Every surface has a grain, for the two views to be matched by."""

    def film(self, layers):
        wallpaper, grains = self.wallpaper, _grains(self.x.shape)
        papered = wallpaper * grains[0]
        grained = [replace(layer, color=np.float32(layer.color) * grains[1]) for layer in layers]

        def from_the_right(plane, depth_m):
            move = np.float32([[1, 0, -0.72 * self.size[0] * BASELINE_M / depth_m], [0, 1, 0]])
            return cv2.warpAffine(np.float32(plane), move, self.size, borderMode=cv2.BORDER_REFLECT)

        def moved(layer):
            alpha, color = (
                from_the_right(one, layer.depth_m) for one in (layer.alpha, layer.color)
            )
            return replace(layer, alpha=alpha, color=color)

        self.wallpaper = from_the_right(papered, self.wall_m)
        right = super().film(list(map(moved, grained)))
        self.wallpaper, self.count = papered, self.count - 1
        left = super().film(grained)
        self.wallpaper = wallpaper
        return replace(left, depth=None, right=right.color, baseline_m=BASELINE_M)


def need(method):
    if missing := missing_for(method):
        pytest.skip(missing)


def studio_for(method, **options):
    """It has what the method needs, but for a scan."""
    return (StereoStudio if method in STEREO else Studio)(method=method, **options)


def sway(studio, frames, *others, **person):
    """Yield after each frame of someone talking."""
    for frame in range(frames):
        speaker = studio.person(0.05 * np.sin(frame / 5), **person)
        studio.shoot([*others, *speaker])
        yield speaker


def _grains(shape):
    noise = np.random.default_rng(2).normal(1, 0.3, (2, *shape)).astype(np.float32)
    return [cv2.GaussianBlur(plane, (0, 0), 1.0)[..., None] for plane in noise]
