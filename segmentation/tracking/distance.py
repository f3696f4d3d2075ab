"""How far away the speaker is."""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.depth.surfaces import Surfaces
from segmentation.grid import Grid
from segmentation.regions import Regions, area

TRUNK_M, STEP_M = 0.1, 0.3  # the distance follows what lies this close to it, or else this close
LEAST_CELLS = 20
TRUNK_M2 = 0.05  # more than a hand and a forearm
# Someone who is nearer than an arm could reach, for this long, is the real speaker.
TAKEOVER_M, TAKEOVER_S = 0.85, 1.0


class Distance:
    def __init__(self) -> None:
        self.depth_m = 0.0
        self._rival_s = 0.0

    def follow(self, grid: Grid, surfaces: Surfaces, shown: Array, is_chosen: bool) -> None:
        """By mean shift, so that a hand before the lens does not pull it along."""
        measured = shown & surfaces.smooth
        off_m = abs(grid.depth_m - self.depth_m)
        trunk: Array = measured & (off_m < TRUNK_M)
        if area(trunk) < area(measured) / 4:
            trunk = measured & (off_m < STEP_M)
        rival = measured & (grid.depth_m < self.depth_m - TAKEOVER_M)
        has_rival = not is_chosen and _area_m2(grid, rival) > 2 * TRUNK_M2
        self._rival_s = self._rival_s + grid.elapsed_s if has_rival else 0.0
        if self._rival_s > TAKEOVER_S:
            trunk = rival
        if self.depth_m and area(trunk) >= LEAST_CELLS:
            self.depth_m = 1 / cv2.mean(grid.inverse_depth, trunk)[0]
        elif area(measured) >= max(LEAST_CELLS, 0.2 * area(shown)):
            self.depth_m = _most_prominent_m(grid, measured)


def _most_prominent_m(grid: Grid, measured: Array) -> float:
    pieces = Regions.of(measured)
    near = np.maximum(pieces.mean(grid.inverse_depth), 1e-3)[1:]
    areas = pieces.areas[1:]
    could_be_trunk = areas / (grid.focal * near) ** 2 > TRUNK_M2
    return float(1 / near[np.argmax(areas * near**2 * np.where(could_be_trunk, 1, 0.1))])


def _area_m2(grid: Grid, cells: Array) -> float:
    return area(cells) * (cv2.mean(grid.depth_m, cells)[0] / grid.focal) ** 2
