"""One hand, in one frame."""

from cmath import phase
from dataclasses import dataclass

from gpu_kernels.backend import Array

ROW_M = 0.0075  # between the rows of `widths_m`: less than half a finger


@dataclass(frozen=True, eq=False)
class Hand:
    """Points are on the grid, as column + row * 1j, with the cells' centres at whole numbers."""

    tip: complex  # the fingertip, or a fist's knuckles
    palm: complex
    head: complex  # its owner's
    distance_m: float  # from the camera: measured, or else guessed from the head's size
    cell_m: float  # a cell's width at that distance
    fingers_m2: float  # the area beyond the palm
    top: float  # its highest row
    widths_m: Array  # from there down to the forearm

    @property
    def angle(self) -> float:
        """Of palm to tip, in radians clockwise from straight up."""
        return phase((self.tip - self.palm) * 1j)

    def from_head_m(self, point: complex) -> complex:
        return (point - self.head) * self.cell_m


def in_frame(point: complex, grid_shape: tuple[int, int]) -> tuple[float, float]:
    """0-1 across and down."""
    return (point.real + 0.5) / grid_shape[1], (point.imag + 0.5) / grid_shape[0]
