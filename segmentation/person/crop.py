"""What a network is shown: a window of the frame, scaled to its input."""

from math import log, sqrt

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Window, grid_shape

SMALLEST_SIDE = 0.6  # of the grid's shorter one: from too close, anything can look human
# The matting network dislikes a stretched picture, and each new shape takes time to set up.
ASPECTS = 3 / 4, 1, 4 / 3, 16 / 9
STRIDE = 16
WELL_LIT, MOST_GAIN = 0.36, 2.5


def window_around(cells: Array, margin: float) -> Window:
    """The whole grid, if there are no `cells`. `margin` is a fraction of its shorter side."""
    left, top, columns, rows = cv2.boundingRect(cells)
    if not rows:
        return Window(0, 0, *cells.shape)
    extra, least = round(margin * min(cells.shape)), round(SMALLEST_SIDE * min(cells.shape))
    top, rows = _span(top - extra, top + rows + extra, least, cells.shape[0])
    left, columns = _span(left - extra, left + columns + extra, least, cells.shape[1])
    return Window(top, left, rows, columns)


def input_shape(aspect: float, pixels: int) -> tuple[int, int]:
    aspect = min(ASPECTS, key=lambda one: abs(log(one / aspect)))
    rows = STRIDE * max(round(sqrt(pixels / aspect) / STRIDE), 2)
    return rows, STRIDE * max(round(pixels / rows / STRIDE), 2)


def crop(color: Array, window: Window, shape: tuple[int, int]) -> tuple[Array, float]:
    """RGB from 0 to 1, and the gain by which a dark window has been brightened."""
    frame = Window(0, 0, *grid_shape(color.shape))
    rgb = reframed(color, frame, window, (2 * shape[0], 2 * shape[1]))
    rgb = cv2.resize(rgb, shape[::-1])  # less noise and aliasing
    gain = min(max(255 * WELL_LIT / (cv2.mean(rgb)[1] + 1), 1), MOST_GAIN)
    return cv2.convertScaleAbs(rgb, alpha=gain) / np.float32(255), gain


def on_grid(alpha: Array, window: Window, shape: tuple[int, int]) -> Array:
    plane = np.zeros(shape, np.float32)
    doubled = cv2.resize(alpha, (2 * window.columns, 2 * window.rows))
    plane[window.cells] = cv2.resize(doubled, (window.columns, window.rows))
    return plane


def reframed(picture: Array, old: Window, new: Window, shape: tuple[int, int]) -> Array:
    """From a picture of one window to a picture of another. Its border repeats."""
    across, down = picture.shape[1] / old.columns, picture.shape[0] / old.rows
    step_x, step_y = across * new.columns / shape[1], down * new.rows / shape[0]
    left = across * (new.left - old.left) + (step_x - 1) / 2
    top = down * (new.top - old.top) + (step_y - 1) / 2
    matrix = np.array([[step_x, 0, left], [0, step_y, top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, matrix, shape[::-1], None, flags, cv2.BORDER_REPLICATE)


def _span(start: int, stop: int, least: int, limit: int) -> tuple[int, int]:
    """A start and a length that lie within 0 and `limit`."""
    start, stop = max(start, 0), min(stop, limit)
    length = max(stop - start, least)
    return min(max((start + stop - length) // 2, 0), limit - length), length
