"""Where `gmm`, `pbas` and `temporal` start from when the empty room has not been scanned."""

from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array
from segmentation.classic.guide import Guide
from segmentation.classic.silhouettes import Silhouettes
from segmentation.cues.room import Comparison
from segmentation.grid import Grid
from segmentation.matte import Cue
from segmentation.workbench import Workbench

NO_START = "This method needs a scan of the empty room, or else depth or the person network."


class Sketch(NamedTuple):
    """Roughly where people are."""

    people: Array  # nothing else is shown
    suspects: Array  # these and whatever may yet prove to be someone: the room is learned elsewhere


class Sketcher:
    def __init__(self, bench: Workbench) -> None:
        self._guide, self._silhouettes = Guide(bench), Silhouettes(bench)
        self._people = np.zeros(bench.intake.grid_shape, np.uint8)

    def sketch(self, grid: Grid, room: Comparison, cues: frozenset[Cue]) -> Sketch | None:
        if Cue.SCAN in cues:
            return None
        if (person := self._guide.person(grid, cues, self._people)) is not None:
            likely = (person > 0.5).view(np.uint8)
            self._people = self._guide.living(grid, likely, person)
            return Sketch(self._people, likely)
        cast = self._silhouettes.find(grid, room, cues, None)
        return Sketch(cast.body, cast.body | cast.bystanders)
