"""Growing, shrinking and softening masks on the grid."""

from functools import cache

import cv2
import numpy as np

from gpu_kernels.backend import Array


def grow(mask: Array, radius: int) -> Array:
    return cv2.dilate(mask, _square(radius))


def shrink(mask: Array, radius: int) -> Array:
    return cv2.erode(mask, _square(radius))


def soften(plane: Array, sigma: float) -> Array:
    """A Gaussian blur in float32, cut off where it has fallen to a few hundredths."""
    size = 2 * int(2.2 * sigma + 0.5) + 1
    return cv2.GaussianBlur(np.asarray(plane, np.float32), (size, size), sigma)


@cache
def _square(radius: int) -> Array:
    return np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)
