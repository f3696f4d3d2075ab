"""Stands in for the empty room that the papers start from, when there is no scan of it."""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.classic.silhouettes import Silhouettes
from segmentation.cues.person import PersonCue
from segmentation.cues.room import Comparison
from segmentation.grid import Grid
from segmentation.matte import Cue
from segmentation.morphology import grow
from segmentation.workbench import Workbench

NO_START = "This method needs a scan of the empty room, or else depth or the person network."


class Guide:
    """Says roughly where people are: the room is learned elsewhere, and nothing else is shown."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._person, self._silhouettes = PersonCue(bench.intake), Silhouettes(bench)
        self._people = np.zeros(bench.intake.grid_shape, np.uint8)

    def people(self, grid: Grid, room: Comparison, cues: frozenset[Cue]) -> Array:
        networks = self._bench.networks
        if networks and Cue.NETWORK in cues:
            self._person.update(networks.person, grid, False, self._people)
            self._people = (self._person.probability > 0.5).view(np.uint8)
        else:
            self._people = self._silhouettes.find(grid, room).body
        return grow(self._people, 1)
