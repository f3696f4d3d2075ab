"""One hand, in one frame."""

from cmath import phase
from dataclasses import dataclass

import numpy as np

from gpu_kernels.backend import Array

HALF_SPAN_M = 0.12  # of spread fingers; further to the side is the upper arm


@dataclass(frozen=True, eq=False)
class Hand:
    """Points are on the grid, as column + row * 1j, with the cells' centres at whole numbers."""

    tip: complex  # the fingertip, or a fist's knuckles
    palm: complex
    head: complex  # its owner's
    cells: Array  # of the hand, and of its arm as far as that is bare
    distance_m: float  # from the camera: measured, or else guessed from the head's size
    cell_m: float  # a cell's width at that distance
    fingers_m2: float  # the area beyond the palm
    top: int  # its highest row

    @property
    def angle(self) -> float:
        """Of palm to tip, in radians clockwise from straight up."""
        return phase((self.tip - self.palm) * 1j)

    def from_head_m(self, point: complex) -> complex:
        return (point - self.head) * self.cell_m

    def widths(self, rows_from_top: Array) -> Array:
        """In cells."""
        near = self.cells[np.abs(self.cells.real - self.palm.real) * self.cell_m < HALF_SPAN_M]
        widths: Array = (near.imag == self.top + rows_from_top[:, None]).sum(1)
        return widths


def in_frame(point: complex, grid_shape: tuple[int, int]) -> tuple[float, float]:
    """0-1 across and down."""
    return (point.real + 0.5) / grid_shape[1], (point.imag + 0.5) / grid_shape[0]
