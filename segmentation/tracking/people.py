"""What tracking delivers."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid
from segmentation.regions import area

BUST_M2 = 0.2  # head and shoulders; it gives a scale where nothing is measured
ARM_M = 0.85  # from the shoulder to the fingertips
TRUNK_M = 0.1  # what is further behind the speaker's distance is not their trunk


@dataclass(frozen=True)
class People:
    """Masks on the grid."""

    shown: Array
    held: Array  # what is theirs too, though the network has missed it
    others: Array  # bystanders, furniture, and whatever has not proved to be someone
    depth_m: float = 0.0  # of the speaker's trunk; 0 if it is not known

    @classmethod
    def nobody(cls, shape: tuple[int, int], depth_m: float = 0.0) -> "People":
        nothing = np.zeros(shape, np.uint8)
        return cls(nothing, nothing, nothing, depth_m)

    @property
    def own(self) -> Array:
        return self.shown | self.held


def cells_per_m(grid: Grid, body: Array, depth_m: float) -> float:
    return grid.focal / depth_m if depth_m else sqrt(max(area(body), 1) / BUST_M2)
