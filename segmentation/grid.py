"""The coarse grid, on which the speaker is found. Its size is the same for any resolution."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.skin import skin_hue

# 160x90 at 16:9: a finger at arm's length is still a cell wide.
CELLS = 14_400


def grid_shape(frame_shape: tuple[int, ...]) -> tuple[int, int]:
    """A cell is never smaller than a quad."""
    rows, columns = (side + side % 2 for side in frame_shape[:2])
    cell_px = max(sqrt(rows * columns / CELLS), 2.0)
    return max(round(rows / cell_px), 1), max(round(columns / cell_px), 1)


class Window(NamedTuple):
    """A part of the grid, in cells."""

    top: int
    left: int
    rows: int
    columns: int

    @property
    def cells(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.rows), slice(self.left, self.left + self.columns)

    @property
    def area(self) -> int:
        return self.rows * self.columns

    def holds(self, other: "Window") -> bool:
        down = 0 <= other.top - self.top <= self.rows - other.rows
        return down and 0 <= other.left - self.left <= self.columns - other.columns


@dataclass(frozen=True)
class Grid:
    """One frame on the grid, in float32 on the host."""

    color: Array  # 3 x rows x columns: Y, U and V, each 0 for black
    inverse_depth: Array  # 1 / metres, in which stereo noise is even; 0 where not measured
    focal: float  # in cells: a thing w metres wide covers w * focal * inverse_depth of them
    time_s: float
    elapsed_s: float = 1 / 30  # since the last frame

    @property
    def shape(self) -> tuple[int, int]:
        return self.color.shape[1], self.color.shape[2]

    @cached_property
    def skin(self) -> Array:
        return skin_hue(self.color).view(np.uint8)

    @cached_property
    def tint(self) -> Array:
        """The average U and V, for each level of Y."""
        luma, blue, red = (cv2.mean(plane)[0] for plane in self.color)
        return np.array([0, blue, red], np.float32).reshape(3, 1, 1) / np.float32(luma + 1)

    @cached_property
    def depth_m(self) -> Array:
        """0 where not measured."""
        return np.reciprocal(
            self.inverse_depth, np.zeros_like(self.inverse_depth), where=self.inverse_depth > 0
        )
