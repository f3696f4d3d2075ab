"""How far away the speaker is."""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid
from segmentation.observation import Observation
from segmentation.regions import Regions, area, fraction
from segmentation.tracking.people import ARM_M, TRUNK_M

STEP_M = 0.3  # the distance follows what lies this close to it, if too little is within TRUNK_M
LEAST_CELLS = 20
TRUNK_M2 = 0.05  # more than a hand and a forearm
TAKEOVER_S = 1.0  # someone who is nearer than an arm could reach, for this long, is the speaker
STAND_IN_S = 6.0  # after the speaker has left, someone further back must stay this long
DROPOUT_S = 1.0  # without depth for this long, the distance is no longer known


class Distance:
    def __init__(self) -> None:
        self.depth_m = 0.0
        self._rival_s = self._waiting_s = self._blind_s = 0.0

    def start_at(self, grid: Grid, cells: Array) -> None:
        depths_m = grid.depth_m[(cells > 0) & (grid.inverse_depth > 0)]
        self.depth_m = float(np.median(depths_m)) if depths_m.size else 0.0

    def follow(self, seen: Observation, shown: Array, behind: Array, is_chosen: bool) -> float:
        grid, surfaces = seen.grid, seen.surfaces
        is_waiting = surfaces and not shown.any() and area(behind & surfaces.clear) > LEAST_CELLS
        self._waiting_s = self._waiting_s + seen.interval_s if is_waiting else 0.0
        self._blind_s = 0.0 if surfaces else self._blind_s + seen.interval_s
        if self._waiting_s > STAND_IN_S or self._blind_s > DROPOUT_S:
            self.depth_m = 0.0
        elif surfaces:
            measured = shown & surfaces.smooth
            trunk = self._trunk(seen, measured, is_chosen)
            if self.depth_m and area(trunk) >= LEAST_CELLS:
                self.depth_m = 1 / fraction(grid.inverse_depth, trunk)
            elif area(measured) >= max(LEAST_CELLS, area(shown) / 5):
                self.depth_m = _most_prominent_m(grid, measured)
        return self.depth_m

    def _trunk(self, seen: Observation, measured: Array, is_chosen: bool) -> Array:
        """By mean shift, so that a hand before the lens does not pull it along."""
        grid = seen.grid
        rival: Array = measured & (grid.depth_m < self.depth_m - ARM_M)
        rival_m2 = area(rival) * (fraction(grid.depth_m, rival) / grid.focal) ** 2
        has_rival = rival_m2 > 2 * TRUNK_M2 and not is_chosen
        self._rival_s = self._rival_s + seen.interval_s if has_rival else 0.0
        if self._rival_s > TAKEOVER_S:
            return rival
        off_m = abs(grid.depth_m - self.depth_m)
        trunk: Array = measured & (off_m < TRUNK_M)
        return trunk if area(trunk) >= area(measured) / 4 else measured & (off_m < STEP_M)


def _most_prominent_m(grid: Grid, measured: Array) -> float:
    pieces = Regions(measured)
    near = np.maximum(pieces.mean(grid.inverse_depth), 1e-3)
    could_be_trunk = pieces.areas / (grid.focal * near) ** 2 > TRUNK_M2
    return float(1 / near[np.argmax(pieces.areas * near**2 * np.where(could_be_trunk, 1, 0.1))])
