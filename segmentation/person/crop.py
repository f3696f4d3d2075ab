"""What a network is shown: a window around the people, brightened if it is dark."""

from math import sqrt

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import CELLS, Grid, Window
from segmentation.intake import Intake
from segmentation.person.networks import Network

# Around what is of interest, in its own size. Between the two the window stays put, as a
# recurrent network's memory belongs to one framing.
LEAST_MARGIN, MARGIN, SHRINK_BELOW = 0.04, 0.1, 0.75
SHRINK_STEP = 0.25  # of its area
WIDE_MARGIN = 0.4  # around someone whom the last window cut off
SMALLEST_SHARE = 0.6  # of the grid's shorter side: from too close, anything can look human
MOST_STRETCH = 1.5  # the networks do not mind this much
WELL_LIT_LUMA, MOST_GAIN = 80.0, 2.5
SELFIE_ASPECT = 1.3
MATTING_PIXELS, MATTING_STEP = 72_000, 16


def matting_shape(grid_shape: tuple[int, int]) -> tuple[int, int]:
    """Midway between a square, which suits one person, and the whole frame."""
    stretch = min(max((grid_shape[1] / grid_shape[0]) ** 0.25, 0.8), 1.25)
    pixels = MATTING_PIXELS * min(grid_shape[0] * grid_shape[1] / CELLS, 1)  # a tiny frame has less
    side = max(sqrt(pixels) / MATTING_STEP, 2)
    return MATTING_STEP * round(side / stretch), MATTING_STEP * round(side * stretch)


def choose_window(interest: Array, last: Window | None, aspect: float) -> Window:
    """Around the cells of `interest`, or the whole grid if there are none."""
    left, top, columns, rows = cv2.boundingRect(interest)
    if not rows:
        return Window(0, 0, *interest.shape)
    box = Window(top, left, rows, columns)
    if last and _cuts_through(last, box, interest.shape):
        return _around(box, WIDE_MARGIN, aspect, interest.shape)
    wanted = _around(box, MARGIN, aspect, interest.shape)
    if last is None:
        return wanted
    if (
        overlap(wanted, last) == _area(wanted) < SHRINK_BELOW * _area(last)
    ):  # by steps, so that the memory still fits
        return _between(
            last, wanted, min(SHRINK_STEP * _area(last) / (_area(last) - _area(wanted)), 1)
        )
    needed = _around(box, LEAST_MARGIN, aspect, interest.shape)
    return last if overlap(needed, last) == _area(needed) else wanted


def is_small(cells: Array) -> bool:
    """Whether a window around them would show them much larger than the whole frame does."""
    _, _, columns, rows = cv2.boundingRect(cells)
    return bool(0 < rows * columns < 0.5 * cells.size)


def overlap(a: Window, b: Window) -> int:
    """In cells."""
    rows = min(a.top + a.rows, b.top + b.rows) - max(a.top, b.top)
    columns = min(a.left + a.columns, b.left + b.columns) - max(a.left, b.left)
    return max(rows, 0) * max(columns, 0)


def gain_for(grid: Grid, window: Window) -> float:
    return min(max(WELL_LIT_LUMA / max(cv2.mean(grid.color[0][window.cells])[0], 1), 1), MOST_GAIN)


def look(network: Network, intake: Intake, grid: Grid, window: Window, mirrored: bool) -> Array:
    """The selfie network's alpha for a window. Its errors differ on the mirror image."""
    seen = window._replace(left=window.left + window.columns, columns=-window.columns)
    rgb = intake.crop(seen if mirrored else window, network.input_shape, gain_for(grid, window))
    alpha = network(intake.backend.download(rgb)[0])[0][..., 0]
    return cv2.flip(alpha, 1) if mirrored else alpha


def on_grid(alpha: Array, window: Window, shape: tuple[int, int]) -> Array:
    plane = np.zeros(shape, np.float32)
    doubled = cv2.resize(alpha, (2 * window.columns, 2 * window.rows))
    plane[window.cells] = cv2.resize(doubled, (window.columns, window.rows))
    return plane


def _area(window: Window) -> int:
    return window.rows * window.columns


def _between(outer: Window, inner: Window, share: float) -> Window:
    top, left = (round(a + share * (b - a)) for a, b in zip(outer[:2], inner[:2], strict=True))
    bottom, right = (
        round(a.stop + share * (b.stop - a.stop))
        for a, b in zip(outer.cells, inner.cells, strict=True)
    )
    return Window(top, left, bottom - top, right - left)


def _cuts_through(window: Window, box: Window, shape: tuple[int, ...]) -> bool:
    """Whether the box reaches a side of the window that is not the frame's."""
    return any(
        0 < outer.start == inner.start or inner.stop == outer.stop < length
        for outer, inner, length in zip(window.cells, box.cells, shape, strict=True)
    )


def _around(box: Window, margin: float, aspect: float, shape: tuple[int, ...]) -> Window:
    extra = max(margin * sqrt(box.rows * box.columns), 2)
    top, bottom = max(box.top - extra, 0), min(box.top + box.rows + extra, shape[0])
    left, right = max(box.left - extra, 0), min(box.left + box.columns + extra, shape[1])
    rows, columns = (
        max(side, SMALLEST_SHARE * min(shape)) for side in (bottom - top, right - left)
    )
    rows = min(round(max(rows, columns / aspect / MOST_STRETCH)), shape[0])
    columns = min(round(max(columns, rows * aspect / MOST_STRETCH)), shape[1])
    top = min(max(round((top + bottom - rows) / 2), 0), shape[0] - rows)
    left = min(max(round((left + right - columns) / 2), 0), shape[1] - columns)
    return Window(top, left, rows, columns)
