"""Background subtraction in colour and depth, as `gmm` and `pbas` both do it.

Each keeps one model of every pixel's colour, on the back end, and one of every cell's depth: the
grid is where all cameras' depth is registered. The models give odds that a place shows the room,
and the odds are multiplied. The paper's figure for that step is not in its text. Here each is
first held within bounds, depth's the wider, so that sure depth overrules colour both ways:
camouflage is found, and shadows and lamps are not.
"""

from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np

from gpu_kernels import subtraction as kernels
from gpu_kernels.backend import Array, Backend
from gpu_kernels.cpu import HOST
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.morphology import dilate, erode

DEPTH_LEVELS_M = 75.0  # times inverse depth gives the paper's 8 bits, down to 0.3 m
TURNS = 8  # rows take turns to learn, which spares most of the memory traffic
PAPER_FPS = 30.0  # its rates are per frame

Parameters = dict[str, float]


class Model(Protocol):
    """Of a plane of samples, 3 x rows x columns in uint8."""

    def __init__(self, backend: Backend, shape: tuple[int, int], of_depth: bool) -> None: ...

    def judge(self, samples: Array) -> Array:
        """The odds that each sample is the room; 0 where nothing has been learned."""

    def learn(self, samples: Array, update: kernels.Update, parameters: Parameters) -> None:
        """Take the samples in, as the update says."""


class Subtractor:
    """It reads the frame that the intake has taken last."""

    def __init__(self, intake: Intake, model: type[Model]) -> None:
        self._intake, backend, cells = intake, intake.backend, intake.grid_shape
        self._color, self._depth = model(backend, intake.shape, False), model(HOST, cells, True)
        self._colors = backend.zeros((3, *intake.shape), np.uint8)
        self._depths = np.zeros((3, *cells), np.uint8)
        self._depth_known = np.zeros(cells, np.uint8)
        self._counts = backend.zeros((cells[0], intake.shape[1]), np.uint8)
        self._updates = 0

    def scan(self, stills: Sequence[Frame], parameters: Parameters) -> None:
        for count, still in enumerate(stills, 1):
            self._sample(self._intake.take(still, use_depth=True))
            self.learn(np.ones_like(self._depth_known), parameters, 0.0, 1 / count)

    def foreground(self, grid: Grid) -> Array:
        """The cells in which most pixels are foreground."""
        self._sample(grid)
        backend, valid = self._intake.backend, self._depth_known & (self._depths[0] > 0)
        by_depth = np.where(valid, self._depth.judge(self._depths), np.float32(1))
        by_depth = cv2.resize(by_depth, self._counts.shape[::-1], interpolation=cv2.INTER_NEAREST)
        odds = self._color.judge(self._colors), backend.upload("depth odds", by_depth)
        lines = self._colors.shape[1] // len(valid)
        for line in range(lines):
            backend.run(kernels.count_foreground, by_depth.shape, *odds, self._counts, line)
        counts = backend.download(self._counts)[0].astype(np.float32)
        found = cv2.resize(counts, valid.shape[::-1], interpolation=cv2.INTER_AREA) > lines / 2
        return erode(dilate(found.view(np.uint8), 1), 1)

    def learn(self, cells: Array, parameters: Parameters, elapsed_s: float, haste: float) -> None:
        """Take these cells for the room. `haste` is an update's."""
        self._updates += 1
        frames, turns = PAPER_FPS * elapsed_s, 1 if haste else TURNS
        measured = cells & (self._depths[0] > 0)
        update = kernels.Update(cells, turns, self._updates, turns * frames, haste)
        self._color.learn(self._colors, update, parameters)
        update = kernels.Update(measured, 1, self._updates, frames, haste)
        self._depth.learn(self._depths, update, parameters)
        self._depth_known |= measured

    def _sample(self, grid: Grid) -> None:
        intake = self._intake
        pairs = intake.shape[0], intake.shape[1] // 2
        intake.backend.run(kernels.sample_colors, pairs, *intake.planes, self._colors)
        self._depths[0] = np.minimum(np.ceil(DEPTH_LEVELS_M * grid.inverse_depth), 255)
