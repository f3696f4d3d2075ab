"""Dilation, erosion and blur on the grid."""

from functools import cache

import cv2
import numpy as np

from gpu_kernels.backend import Array


def dilate(mask: Array, radius: int) -> Array:
    return cv2.dilate(mask, _square(radius))


def erode(mask: Array, radius: int) -> Array:
    return cv2.erode(mask, _square(radius))


def opened(mask: Array, radius: int) -> Array:
    """Without the parts that are too thin for a square of this radius."""
    return dilate(erode(mask, radius), radius)


def closed(mask: Array, radius: int) -> Array:
    """With the gaps filled that are too thin for a square of this radius."""
    return erode(dilate(mask, radius), radius)


def blur(plane: Array, sigma: float) -> Array:
    """A Gaussian blur in float32, cut off where it has fallen to a few hundredths."""
    size = 2 * int(2.2 * sigma + 0.5) + 1
    return cv2.GaussianBlur(np.asarray(plane, np.float32), (size, size), sigma)


@cache
def _square(radius: int) -> Array:
    return np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)
