"""The frame that the network last saw, and whether its answer still holds for a later one."""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.morphology import dilate, erode
from segmentation.regions import area

# A cell has changed by this many levels, or by this many times the median change if that is more.
CHANGE_LEVELS, CHANGE_MEDIANS = 7, 5
CORE_CELLS = 4  # this far inside a person, a change can't move the outline
FEW_CELLS = 10  # fewer than a fingertip changes
OLDEST_S, OLDEST_EMPTY_S = 0.4, 10.0


def thumbnail(color: Array, shape: tuple[int, int]) -> Array:
    """RGB on the grid. Each cell is the mean of 16 pixels, however many it has."""
    return cv2.resize(cv2.resize(color, (2 * shape[1], 2 * shape[0])), shape[::-1])


class Keyframe:
    def __init__(
        self, color: Array, person: Array, drift: float, time_s: float, age_s: float
    ) -> None:
        """`color` is a thumbnail, whose edges may `drift` by about this fraction of a cell.

        The first answers are poorer, so none holds for longer than the network has been at work,
        which is `age_s`.
        """
        self._color = color
        self._outside_core = 1 - erode(person, CORE_CELLS)
        contrast = _difference(dilate(color, 1), erode(color, 1))
        self._drift = cv2.convertScaleAbs(contrast, alpha=drift)
        self._until_s = time_s + min(OLDEST_S if person.any() else OLDEST_EMPTY_S, age_s)

    def compare(self, color: Array, time_s: float) -> tuple[Array, bool]:
        """Return the cells that have changed, and whether the answer holds all the same."""
        change = _difference(color, self._color)
        sample = np.sort(change[::5, ::5], None)
        limit = CHANGE_MEDIANS * int(sample[sample.size // 2])
        limit = min(max(limit, CHANGE_LEVELS), 3 * CHANGE_LEVELS)
        moved = (cv2.subtract(change, self._drift) > limit) & self._outside_core
        return (change > limit).view(np.uint8), time_s < self._until_s and area(moved) < FEW_CELLS


def _difference(a: Array, b: Array) -> Array:
    red, green, blue = cv2.split(cv2.absdiff(a, b))
    return cv2.max(cv2.max(red, green), blue)
