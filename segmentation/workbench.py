"""What every method works with: the frame on the back end, the learned room, and the outline."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from gpu_kernels.backend import Array, Backend
from segmentation.cues.room import Comparison, Room
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.matte import Cue, Head, Matte
from segmentation.morphology import grow
from segmentation.networks import Networks
from segmentation.outline.correction import Correction, Finding
from segmentation.outline.edge import Edge
from segmentation.outline.plate import Plate
from segmentation.outline.zone import Zone
from segmentation.people.heads import Spot
from segmentation.stopwatch import Stopwatch
from segmentation.tuning import Tuning

LEAST_MEASURED = 0.03  # with a smaller share of the cells, depth has dropped out
LEARNING_GAP_CELLS = 2  # stray hair reaches this far beyond the mask
LONGEST_STEP_S = 0.2  # a pause is not that much learning


class Workbench:
    """For frames of one size, and one method."""

    def __init__(
        self, backend: Backend, size: tuple[int, int], stopwatch: Stopwatch, scan: Sequence[Frame]
    ) -> None:
        self.intake, self.stopwatch, self.scan = Intake(backend, size), stopwatch, scan
        self.room, self.plate = Room(self.intake.grid_shape), Plate(self.intake)
        self._correction = Correction(self.intake.grid_shape)
        self.zone, self.edge = Zone(self.intake.grid_shape), Edge(self.intake)
        self.networks: Networks | None = None
        self.clicked: tuple[float, float] | None = None
        self.elapsed_s = 1 / 30  # since the last frame
        self._time_s: float | None = None
        self._blank = backend.zeros(self.intake.shape, np.uint8)
        for frame in scan:
            grid = self.intake.take(frame, use_depth=True)
            self._follow_light(grid)
            self.room.scan(grid, len(scan))
            self.plate.learn(self.room.lesson)

    def take(self, frame: Frame, tuning: Tuning) -> Grid:
        if self._time_s is not None:
            self.elapsed_s = min(max(frame.time_s - self._time_s, 1e-3), LONGEST_STEP_S)
        self._time_s = frame.time_s
        grid = self.intake.take(frame, tuning.use_depth)
        self.stopwatch.lap("intake")
        return grid

    def cues(self, grid: Grid, tuning: Tuning) -> frozenset[Cue]:
        at_hand = {
            Cue.DEPTH: cv2.countNonZero(grid.nearness) > LEAST_MEASURED * grid.nearness.size,
            Cue.NETWORK: self.networks is not None and tuning.use_model,
            Cue.SCAN: self.room.scanned,
            Cue.STEREO: self.intake.match is not None,
        }
        return frozenset(cue for cue, present in at_hand.items() if present)

    def click(self) -> tuple[float, float] | None:
        """Where the user has pointed since this was last asked."""
        clicked, self.clicked = self.clicked, None
        return clicked

    def compare_room(self, grid: Grid) -> Comparison:
        self._follow_light(grid)
        return self.room.compare(grid)

    def cut_out(self, grid: Grid, found: Finding, room: Comparison, tuning: Tuning) -> Array:
        """Make the alpha from a mask on the grid. Return that mask as colour has corrected it."""
        corrected, learned, elapsed_s = self._correction, self.room, self.elapsed_s
        corrected.update(grid, found, learned, room.alike, tuning.margin, elapsed_s)
        mask = self.zone.mark(found, corrected, tuning.feather)
        self.stopwatch.lap("zone")
        cells = corrected.looks.fields, self.zone.planes
        self.edge.refine(*cells, self.plate.planes, tuning, learned.noise, elapsed_s)
        self.intake.backend.flush()
        self.stopwatch.lap("edge")
        return mask

    def learn_room(self, grid: Grid, people: Array) -> None:
        self.room.learn(grid, 1 - grow(people, LEARNING_GAP_CELLS), self.elapsed_s)
        self.plate.learn(self.room.lesson)
        self.stopwatch.lap("learn")

    def matte(
        self, grid: Grid, speaker: Array, heads: Iterable[tuple[Spot, float]], cues: frozenset[Cue]
    ) -> Matte:
        """`heads` come with their distances in metres."""
        rows, columns = grid.shape
        found = tuple(Head(h.x / columns, h.y / rows, h.radius / rows, z) for h, z in heads)
        return Matte(self.intake.planes, self.edge.alpha, grid, speaker, found, cues)

    def nobody(self, grid: Grid, lacking: str) -> Matte:
        self.zone.planes[:] = 0
        speaker = np.zeros(grid.shape, np.uint8)
        return Matte(self.intake.planes, self._blank, grid, speaker, lacking=lacking)

    def _follow_light(self, grid: Grid) -> None:
        if (matrix := self.room.follow_light(grid)) is not None:
            self.plate.relight(matrix)
