"""Optical flow from a frame back to a keyframe, within a window of the grid."""

from functools import cache

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid, Window

BORDER_CELLS = 4  # around the window, so that whoever leaves it is followed a little further
# Pictures are scaled to one mean, so that a change of exposure is not motion.
MEAN_LEVEL, DARKEST_MEAN = 100.0, 30.0


class Flow:
    """Dense inverse search (Kroeger et al., 2016), at a fixed size whatever the window's."""

    def __init__(self, grid: Grid, window: Window, size: tuple[int, int]) -> None:
        top, left = max(window.top - BORDER_CELLS, 0), max(window.left - BORDER_CELLS, 0)
        bottom, right = (part.stop + BORDER_CELLS for part in window.cells)
        self._cells, self._size = np.s_[top:bottom, left:right], size
        self._key = _levelled(grid.color, self._cells)
        self._small_key = self._small(self._key[0])

    def to_key(self, grid: Grid, search: cv2.DISOpticalFlow) -> tuple[Array, Array]:
        """Return where each cell was, as x and y, and by how many levels it differs from then."""
        (luma, tint), source = _levelled(grid.color, self._cells), positions(grid.shape).copy()
        rows, columns = luma[self._cells].shape
        flow = search.calc(self._small(luma), self._small_key, None)  # type: ignore[call-overload]
        flow = cv2.multiply(flow, (columns / self._size[0], rows / self._size[1], 0, 0))
        source[self._cells] += cv2.resize(flow, (columns, rows))
        was_luma, was_tint = (warp(plane, source) for plane in self._key)
        return source, cv2.max(cv2.absdiff(was_luma, luma), cv2.absdiff(was_tint, tint))

    def _small(self, luma: Array) -> Array:
        part = luma[self._cells]
        if part.shape[1] > 1.5 * self._size[0]:
            part = cv2.blur(part, (3, 3))
        return cv2.convertScaleAbs(cv2.resize(part, self._size))


def new_search() -> cv2.DISOpticalFlow:
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    search.setFinestScale(0)
    return search


def warp(plane: Array, source: Array) -> Array:
    return cv2.remap(plane, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@cache
def positions(shape: tuple[int, int]) -> Array:
    """Each cell's own x and y."""
    return np.ascontiguousarray(np.indices(shape, np.float32)[::-1].transpose(1, 2, 0))


def _levelled(color: Array, cells: tuple[slice, slice]) -> tuple[Array, Array]:
    """Luma, and a tint by which skin differs from a wall that is as bright."""
    gain = np.float32(MEAN_LEVEL / max(cv2.mean(color[0][cells])[0], DARKEST_MEAN))
    return color[0] * gain, (color[2] - color[1]) * gain
