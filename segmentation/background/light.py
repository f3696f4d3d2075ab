"""Follows exposure, white balance and lamps: one gain each for red, green and blue."""

from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array

STRIDE = 6  # in cells: some 400 samples
LEAST_SAMPLES = 20
DARKEST, BRIGHTEST = 8.0, 205.0  # beyond these, a level says nothing of the light

_TO_RGB = np.array([[1, 0, 1.371], [1, -0.336, -0.698], [1, 1.732, 0]], np.float32)
_TO_YUV = np.linalg.inv(_TO_RGB)


class Light(NamedTuple):
    gains: Array
    misfit: float  # of luma, the median

    @property
    def matrix(self) -> Array:
        """Takes Y, U and V in the old light to those in the new."""
        matrix: Array = (_TO_YUV * self.gains) @ _TO_RGB
        return matrix

    def applied(self, color: Array) -> Array:
        relit: Array = (self.matrix @ color.reshape(3, -1)).reshape(color.shape)
        return relit


def fit_light(now: Array, then: Array, usable: Array) -> Light | None:
    """Compare two pictures on the grid in their `usable` cells. None if those are too few."""
    some = np.s_[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    chosen = (cv2.inRange(then[0][some], DARKEST, BRIGHTEST) & usable[some]).view(bool)
    new, old = now[:, *some][:, chosen], then[:, *some][:, chosen]
    if new.shape[1] < LEAST_SAMPLES:
        return None
    gains = _median(np.maximum(_TO_RGB @ new, 1) / np.maximum(_TO_RGB @ old, 1))
    return Light(gains, float(_median(abs(new[0] - gains[1] * old[0]))))


def _median(values: Array) -> Array:
    return np.sort(values)[..., values.shape[-1] // 2]  # several times as fast as np.median
