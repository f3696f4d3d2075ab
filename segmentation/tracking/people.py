"""What tracking delivers."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid
from segmentation.regions import area

USUAL_AREA_M2 = 0.2  # of head and shoulders; it gives a scale where nothing is measured


@dataclass(frozen=True)
class People:
    """Masks on the grid."""

    shown: Array
    others: Array  # bystanders, posters, and whatever has not proved to be someone
    depth_m: float = 0.0  # of the speaker's trunk; 0 if it is not known
    lost: Array | int = 0  # where someone was who can't be told from the room for the moment

    @classmethod
    def nobody(cls, shape: tuple[int, int]) -> "People":
        return cls(np.zeros(shape, np.uint8), np.zeros(shape, np.uint8))


def cells_per_m(grid: Grid, body: Array, depth_m: float) -> float:
    return grid.focal / depth_m if depth_m else sqrt(max(area(body), 1) / USUAL_AREA_M2)
