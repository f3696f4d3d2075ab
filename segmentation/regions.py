"""The connected regions of a mask on the grid, and their measures."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential


@dataclass(frozen=True)
class Regions:
    """Row 0 of each table stands for the cells in no region."""

    labels: Array
    boxes: Array  # left, top, columns, rows, area
    centres: Array  # x, y

    @classmethod
    def of(cls, mask: Array) -> "Regions":
        count, labels = cv2.connectedComponents(mask, connectivity=4)
        return cls(labels, *_measure(labels, count))

    @property
    def rising(self) -> Array:
        """Whether each region comes up from the picture's lower edge."""
        rising: Array = self.boxes[:, 1] + self.boxes[:, 3] >= len(self.labels) - 2
        return rising

    @property
    def at_side(self) -> Array:
        left, _, columns, _, _ = self.boxes.T
        at_side: Array = (left <= 1) | (left + columns >= self.labels.shape[1] - 1)
        return at_side

    @property
    def areas(self) -> Array:
        return self.boxes[:, 4]

    def mean(self, plane: Array) -> Array:
        return _mean(self.labels, np.asarray(plane, np.float32), self.areas)

    def touch(self, mask: Array) -> Array:
        """Whether each region has a cell in `mask`."""
        return _touch(self.labels, mask.view(np.uint8), len(self.boxes))

    def only(self, label: int | np.intp) -> Array:
        mask: Array = (self.labels == label).view(np.uint8)
        return mask

    def cells(self, chosen: Array) -> Array:
        """The mask of the regions for which `chosen` is true."""
        return _look_up(self.labels, chosen.astype(np.uint8))


def area(mask: Array) -> int:
    return cv2.countNonZero(mask)


def joined(mask: Array, anchor: Array) -> Array:
    """The regions of `mask` that have a cell in `anchor`."""
    parts = Regions.of(mask)
    return parts.cells(parts.touch(anchor))


@sequential
def _measure(labels: Array, count: int) -> tuple[Array, Array]:
    rows, columns = labels.shape
    boxes, centres = np.zeros((count, 5), np.int64), np.zeros((count, 2))
    boxes[:, 0], boxes[:, 1] = columns, rows
    for y in range(rows):
        start = 0
        for x in range(1, columns + 1):
            if x == columns or labels[y, x] != labels[y, start]:
                n, run = labels[y, start], x - start
                boxes[n, 0], boxes[n, 1] = min(boxes[n, 0], start), min(boxes[n, 1], y)
                boxes[n, 2], boxes[n, 3] = max(boxes[n, 2], x), y + 1
                boxes[n, 4] += run
                centres[n, 0] += run * (start + x) / 2
                centres[n, 1] += run * (y + 0.5)
                start = x
    for n in range(count):
        boxes[n, 2] -= boxes[n, 0]
        boxes[n, 3] -= boxes[n, 1]
        centres[n, 0] /= max(boxes[n, 4], 1)
        centres[n, 1] /= max(boxes[n, 4], 1)
    return boxes, centres


@sequential
def _mean(labels: Array, plane: Array, areas: Array) -> Array:
    sums = np.zeros(len(areas))
    for y in range(labels.shape[0]):
        label, run = 0, 0.0
        for x in range(labels.shape[1]):
            if labels[y, x] != label:
                sums[label] += run
                label, run = labels[y, x], 0.0
            run += plane[y, x]
        sums[label] += run
    for n in range(len(sums)):
        sums[n] /= max(areas[n], 1)
    return sums


@sequential
def _touch(labels: Array, mask: Array, count: int) -> Array:
    touched = np.zeros(count, np.bool_)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if mask[y, x]:
                touched[labels[y, x]] = True
    return touched


@sequential
def _look_up(labels: Array, table: Array) -> Array:
    mask = np.empty(labels.shape, np.uint8)
    table[0] = 0
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            mask[y, x] = table[max(labels[y, x], 0)]
    return mask
