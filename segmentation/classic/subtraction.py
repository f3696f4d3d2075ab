"""Background subtraction in colour and depth, as `gmm` and `pbas` both do it.

Each keeps one model of every pixel's colour, on the back end, and one of every cell's depth: the
grid is where all cameras' depth is registered. The models give odds that a place shows the room,
and the odds are multiplied. The paper's figure for that step is not in its text. Here each is
first held within bounds, depth's the wider, so that sure depth overrules colour both ways:
camouflage is found, and shadows and lamps are not.
"""

from typing import ClassVar, Protocol

import cv2
import numpy as np

from gpu_kernels import subtraction as kernels
from gpu_kernels.backend import Array, Backend
from gpu_kernels.cpu import HOST
from segmentation.classic.finish import Finish, is_misled, surely_room
from segmentation.classic.guide import cues_used
from segmentation.classic.sketch import NO_START, Sketcher
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.methods import parameters_of
from segmentation.morphology import grow, shrink
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

DEPTH_LEVELS_M = 75.0  # times nearness gives the paper's 8 bits, down to 0.3 m
TURNS = 8  # rows take turns to learn, which spares most of the memory traffic
RELEARNING = 0.3  # the haste of a model that has gone stale
PAPER_FPS = 30.0  # its rates are per frame
SPEAKER_GAP_CELLS = 2


class Model(Protocol):
    """Of a plane of samples, 3 x rows x columns in uint8."""

    def __init__(self, backend: Backend, shape: tuple[int, int], of_depth: bool) -> None: ...

    def judge(self, samples: Array) -> Array:
        """The odds that each sample is the room; 0 where nothing has been learned."""

    def learn(self, samples: Array, lesson: kernels.Lesson, parameters: dict[str, float]) -> None:
        """Take the samples in, as the lesson says."""


class Subtraction:
    model: ClassVar[type[Model]]

    def __init__(self, bench: Workbench) -> None:
        self._bench, intake = bench, bench.intake
        self._sketcher, self._finish = Sketcher(bench), Finish(bench)
        self._colors = intake.backend.zeros((3, *intake.shape), np.uint8)
        self._depths = np.zeros((3, *intake.grid_shape), np.uint8)
        self._counts = intake.backend.zeros((intake.grid_shape[0], intake.shape[1]), np.uint8)
        self._scan_pending, self._count = bench.room.scanned, 0
        self._forget()

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench, parameters = self._bench, parameters_of(tuning)
        if self._scan_pending:
            self._learn_scan(parameters)
            grid = bench.intake.take(frame, tuning.use_depth)
        was_scanned = bench.room.scanned
        room, cues = bench.compare_room(grid), cues_used(bench, grid, tuning)
        if was_scanned and Cue.SCAN not in cues:
            self._forget()
        if not cues:
            return bench.nobody(grid, NO_START)
        self._sample(grid)
        found, sketch = self._foreground(), self._sketcher.sketch(grid, room, cues)
        shown, suspects = (sketch.bound(found), sketch.suspects) if sketch else (found, None)
        matte = self._finish.matte(grid, shown, room, cues, tuning, suspects)

        if is_misled(found, room):  # the light has changed
            self._learn(surely_room(room), parameters, RELEARNING, 1)
        else:  # unlike a passer-by, a speaker stays: learning them would fade them out in seconds
            kept = matte.speaker if suspects is None else matte.speaker | suspects
            self._learn(1 - grow(kept, SPEAKER_GAP_CELLS), parameters, 0.0, TURNS)
        bench.stopwatch.lap("learn")
        return matte

    def _forget(self) -> None:
        intake = self._bench.intake
        self._color = self.model(intake.backend, intake.shape, False)
        self._depth = self.model(HOST, intake.grid_shape, True)
        self._depth_known = np.zeros(intake.grid_shape, np.uint8)

    def _learn_scan(self, parameters: dict[str, float]) -> None:
        intake, self._scan_pending = self._bench.intake, False
        for count, still in enumerate(self._bench.scan, 1):
            self._sample(intake.take(still, use_depth=True))
            self._learn(np.ones(intake.grid_shape, np.uint8), parameters, 1 / count, 1)

    def _sample(self, grid: Grid) -> None:
        intake = self._bench.intake
        pairs = intake.shape[0], intake.shape[1] // 2
        intake.backend.run(kernels.sample_colors, pairs, *intake.planes, self._colors)
        self._depths[0] = np.minimum(np.ceil(DEPTH_LEVELS_M * grid.nearness), 255)

    def _foreground(self) -> Array:
        backend, valid = self._bench.intake.backend, self._depth_known & (self._depths[0] > 0)
        by_depth = np.where(valid, self._depth.judge(self._depths), np.float32(1))
        by_depth = cv2.resize(by_depth, self._counts.shape[::-1], interpolation=cv2.INTER_NEAREST)
        odds = self._color.judge(self._colors), backend.upload("depth odds", by_depth)
        lines = self._colors.shape[1] // len(valid)
        for line in range(lines):
            backend.run(kernels.count_foreground, by_depth.shape, *odds, self._counts, line)
        counts = backend.download(self._counts)[0].astype(np.float32)
        found = cv2.resize(counts, valid.shape[::-1], interpolation=cv2.INTER_AREA) > lines / 2
        return shrink(grow(found.view(np.uint8), 1), 1)

    def _learn(self, cells: Array, parameters: dict[str, float], haste: float, turns: int) -> None:
        self._count += 1
        frames, measured = PAPER_FPS * self._bench.elapsed_s, cells & (self._depths[0] > 0)
        lesson = kernels.Lesson(cells, turns, self._count, turns * frames, haste)
        self._color.learn(self._colors, lesson, parameters)
        self._depth.learn(
            self._depths, kernels.Lesson(measured, 1, self._count, frames, haste), parameters
        )
        self._depth_known |= measured
