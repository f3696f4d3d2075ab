"""Tells someone from something, which the papers' methods can't.

A shelf can have a person's shape, and the network sees people in empty rooms. So without a scan,
nothing counts as someone until it has moved or the network is all but certain of it.
"""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.cues.person import PersonCue
from segmentation.cues.relief import tolerance
from segmentation.grid import Grid
from segmentation.matte import Cue
from segmentation.morphology import grow
from segmentation.regions import Regions
from segmentation.workbench import Workbench

MEMORY_S = 1.0  # a frame is compared with the mean of this much past, so that slow motion counts
LIGHT_CELLS = 9  # lamps and shadows change the brightness evenly over this many
MOVED_NOISES, MOVED_CONTRAST = 4.0, 0.06
KNOCKED_SHARE = 0.04  # of the rest of the picture: if this much moves, it is the camera
LIVING_SHARE = 0.03  # of a region's cells have moved,
SURE, SURE_SHARE = 0.95, 0.7  # or the network is this sure of so many


class Guide:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._person = bench, PersonCue(bench.intake)
        self._moved = np.zeros(bench.intake.grid_shape, np.float32)
        self._past: Array | None = None  # luma
        self._nearness = np.zeros(bench.intake.grid_shape, np.float32)

    def person(self, grid: Grid, cues: frozenset[Cue], before: Array) -> Array | None:
        """What the network says, if there is one. `before` is where people were last."""
        networks = self._bench.networks
        if not networks or Cue.NETWORK not in cues:
            return None
        unhurried = Cue.SCAN in cues  # no outline depends on it then
        self._person.update(networks.person, grid, unhurried, before)
        return self._person.probability

    def living(self, grid: Grid, candidates: Array, person: Array | None) -> Array:
        """The regions of `candidates` that are someone."""
        regions, moving = Regions.of(candidates), self._moving(grid)
        if cv2.mean(moving, 1 - grow(candidates, 2))[0] < KNOCKED_SHARE:
            np.maximum(self._moved, moving, out=self._moved)
        # What someone has stood in front of has changed, but it has not moved.
        self._moved *= candidates & (self._nearness - grid.nearness < 2 * tolerance(grid.nearness))  # type: ignore[arg-type]
        self._nearness = grid.nearness.copy()
        alive = regions.mean(self._moved) > LIVING_SHARE
        if person is not None:
            alive |= regions.mean(person > SURE) > SURE_SHARE
        return regions.cells(alive)

    def _moving(self, grid: Grid) -> Array:
        luma, window = grid.color[0] + 8, (LIGHT_CELLS, LIGHT_CELLS)
        past = luma if self._past is None else self._past
        past = past * cv2.blur(luma, window) / (cv2.blur(past, window) + 1e-3)
        moving = abs(luma - past) > MOVED_NOISES * self._bench.room.noise + MOVED_CONTRAST * luma
        share = np.where(moving, np.float32(1), np.float32(self._bench.elapsed_s / MEMORY_S))
        self._past = past + share * (luma - past)
        return np.asarray(moving, np.float32)
