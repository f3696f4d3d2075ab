"""Keeps a copy of the call's picture at the preview's size, redoing only the part that changed."""

from math import gcd

import cv2
import numpy as np

from app.picture import Picture
from app.stage.geometry import Size, fitted
from gpu_kernels.backend import Array
from gpu_kernels.planes import planes_of

Box = tuple[int, int, int, int]  # left, top, width, height

GRID_PX = 32  # a width in these steps shares a grid of 16 by 9 cells with a 16:9 picture
REACH = 2  # of interpolation, in chroma samples


class Enlarger:
    def __init__(self) -> None:
        self.bgra: Array = np.zeros((0, 0, 4), np.uint8)
        self._last: Array = np.zeros((0, 0), np.uint8)

    def update(self, picture: Picture, room: Size) -> Box | None:
        """Returns what has changed of `bgra`."""
        size = shown_size(picture.size, room)
        if self.bgra.shape[1::-1] != size or self._last.shape != picture.i420.shape:
            self.bgra, self._last = np.empty((*size[::-1], 4), np.uint8), ~picture.i420
        changed = _changed_quads(cv2.bitwise_xor(picture.i420, self._last, self._last))
        np.copyto(self._last, picture.i420)
        if not changed[2]:
            return None
        across, down = (
            _spans(changed[axis], changed[axis + 2], picture.size[axis] // 2, size[axis] // 2)
            for axis in (0, 1)
        )
        (left, width), (top, height) = ((2 * at, 2 * n) for at, n in (across[3], down[3]))
        i420 = np.empty((height * 3 // 2, width), np.uint8)
        planes = zip(planes_of(picture.i420), planes_of(i420), (2, 1, 1), strict=True)
        for plane, target, scale in planes:
            (x, columns), (y, rows) = across[0], down[0]
            cells = plane[scale * y : scale * (y + rows), scale * x : scale * (x + columns)]
            large = cv2.resize(cells, (scale * across[1], scale * down[1]))
            target[:] = large[scale * down[2] :, scale * across[2] :][
                : len(target), : target.shape[1]
            ]
        part = self.bgra[top : top + height, left : left + width]
        cv2.cvtColor(i420, cv2.COLOR_YUV2BGRA_I420, part)
        return left, top, width, height


def shown_size(shape: Size, room: Size) -> Size:
    width = fitted(shape, room)[0]
    return fitted(shape, (width - width % GRID_PX or width, room[1]))


def _changed_quads(difference: Array) -> Box:
    luma, u, v = planes_of(difference)
    x, y, width, height = cv2.boundingRect(luma)
    chroma = cv2.bitwise_or(u, v)
    if width:
        chroma[y // 2, x // 2] = chroma[(y + height - 1) // 2, (x + width - 1) // 2] = 1
    x, y, width, height = cv2.boundingRect(chroma)
    return x, y, width, height


def _spans(
    start: int, length: int, source: int, target: int
) -> tuple[tuple[int, int], int, int, tuple[int, int]]:
    """Along one axis: the cells to resize, their new length, and the changed part's place
    in them and in the whole. Whole cells give the pixels that resizing everything would.
    """
    cells = gcd(source, target)
    source_cell, target_cell = source // cells, target // cells
    first = max(start - 2 * REACH, 0) // source_cell
    end = -(-min(start + length + 2 * REACH, source) // source_cell)
    low = max(start - REACH, 0) * target // source
    high = -(-min(start + length + REACH, source) * target // source)
    read = first * source_cell, (end - first) * source_cell
    return read, (end - first) * target_cell, low - first * target_cell, (low, high - low)
