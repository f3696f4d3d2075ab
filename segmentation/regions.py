"""The connected regions of a mask on the grid, and their measures."""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential


class Regions:
    """Each measure has an entry for each region. Entry 0 stands for the cells in none."""

    def __init__(self, mask: Array) -> None:
        _, labels, boxes, centres = cv2.connectedComponentsWithStats(mask, connectivity=4)
        self.labels: Array = labels
        self.centres: Array = centres  # x, y
        self.left, self.top, self.columns, self.rows, self.areas = boxes.T
        self.areas[0] = 0

    @property
    def rising(self) -> Array:
        """Whether each region comes up from the picture's lower edge."""
        rising: Array = self.top + self.rows >= len(self.labels) - 2
        return rising

    @property
    def at_side(self) -> Array:
        at_side: Array = (self.left <= 1) | (self.left + self.columns >= self.labels.shape[1] - 1)
        return at_side

    def mean(self, plane: Array) -> Array:
        sums = _sums(self.labels, np.asarray(plane, np.float32), len(self.areas))
        mean: Array = sums / np.maximum(self.areas, 1)
        return mean

    def touch(self, mask: Array) -> Array:
        """Whether each region has a cell in `mask`."""
        return self.mean(mask) > 0

    def only(self, label: int | np.intp) -> Array:
        mask: Array = (self.labels == label).view(np.uint8)
        return mask

    def cells(self, chosen: Array) -> Array:
        """The mask of the regions for which `chosen` is true."""
        mask: Array = (chosen & (self.areas > 0)).view(np.uint8).take(self.labels)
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
def _sums(labels: Array, plane: Array, count: int) -> Array:
    sums = np.zeros(count)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if labels[y, x]:
                sums[labels[y, x]] += plane[y, x]
    return sums
