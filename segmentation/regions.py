"""The connected regions of a mask on the grid, and their measures.

A mask has few runs of cells, so all the work is done on those.
"""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential


class Regions:
    """Each measure has an entry for each region. Entry 0 stands for the cells in none."""

    def __init__(self, mask: Array) -> None:
        self._shape = mask.shape
        self._runs = _find_runs(np.ascontiguousarray(mask, np.uint8))
        self.left, self.top, right, bottom, self.areas = _label(self._runs)
        self.columns, self.rows = right - self.left, bottom - self.top
        self.rising: Array = bottom >= mask.shape[0] - 2  # it comes up from the lower edge
        self.at_side: Array = (self.left <= 1) | (right >= mask.shape[1] - 1)

    def mean(self, plane: Array) -> Array:
        plane = plane.view(np.uint8) if plane.itemsize == 1 else np.asarray(plane, np.float32)
        mean: Array = _sums(self._runs, plane, len(self.areas)) / np.maximum(self.areas, 1)
        return mean

    def touch(self, mask: Array) -> Array:
        """Whether each region has a cell in `mask`."""
        return self.mean(mask) > 0

    def only(self, label: int | np.intp) -> Array:
        return self.cells(np.arange(len(self.areas)) == label)

    def cells(self, chosen: Array) -> Array:
        """The mask of the regions for which `chosen` is true."""
        mask = np.zeros(self._shape, np.uint8)
        _paint(self._runs, chosen.astype(np.uint8), mask)
        return mask


def area(mask: Array) -> int:
    return cv2.countNonZero(mask)


def fraction(plane: Array, mask: Array) -> float:
    """The mean of `plane` in `mask`."""
    return cv2.mean(plane, mask)[0]


def joined(mask: Array, anchor: Array) -> Array:
    """The regions of `mask` that have a cell in `anchor`."""
    parts = Regions(mask)
    return parts.cells(parts.touch(anchor))


@sequential
def _find_runs(mask: Array) -> Array:
    """Rows of y, the first x, the x past the last, and an earlier run of the region or itself."""
    runs, count, above = np.empty((mask.size // 2 + len(mask), 4), np.int32), 0, 0
    for y in range(mask.shape[0]):
        start = -1
        for x in range(mask.shape[1] + 1):
            is_set = x < mask.shape[1] and mask[y, x] > 0
            if is_set and start < 0:
                start = x
            elif start >= 0 and not is_set:
                runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = y, start, x, count
                while runs[above, 0] < y - 1 or (runs[above, 0] < y and runs[above, 2] <= start):
                    above += 1
                other = above
                while runs[other, 0] < y and runs[other, 1] < x:
                    ours, theirs = _root(runs, count), _root(runs, other)
                    runs[max(ours, theirs), 3] = min(ours, theirs)
                    other += 1
                start, count = -1, count + 1
    return runs[:count]


def _root(runs: Array, run: int) -> int:
    while runs[run, 3] != run:
        runs[run, 3] = runs[runs[run, 3], 3]
        run = int(runs[run, 3])
    return run


@sequential
def _label(runs: Array) -> Array:
    """Give each run its region's number. Return each region's left, top, right, bottom and area."""
    boxes, count = np.zeros((5, len(runs) + 1), np.int32), 0
    for n in range(len(runs)):
        y, start, stop, earlier = runs[n]
        if earlier == n:
            count += 1
            boxes[0, count], boxes[1, count] = start, y
        label = runs[n, 3] = count if earlier == n else runs[earlier, 3]
        boxes[0, label], boxes[2, label] = min(boxes[0, label], start), max(boxes[2, label], stop)
        boxes[3, label] = y + 1
        boxes[4, label] += stop - start
    return boxes[:, : count + 1]


@sequential
def _sums(runs: Array, plane: Array, count: int) -> Array:
    sums = np.zeros(count)
    for y, start, stop, label in runs:
        total = 0.0
        for x in range(max(start, 0), stop):
            total += plane[y, x]
        sums[label] += total
    return sums


@sequential
def _paint(runs: Array, chosen: Array, mask: Array) -> None:
    for y, start, stop, label in runs:
        mask[y, start:stop] = chosen[label]
