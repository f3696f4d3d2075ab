"""Runs the matting kernels in the tiles that the uncertainty zone crosses, and fills the others."""

from math import exp

import numpy as np

from gpu_kernels import detail, fields, matting
from gpu_kernels.backend import Array, tile_shape
from gpu_kernels.cpu import sequential
from segmentation.background.model import Background
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.matting.perceptrons import Prior, load, prior_of
from segmentation.person.detector import Detection
from segmentation.tiles import flags_in_tiles, tiles_read_by
from segmentation.tuning import Tuning

MEMORY_S = 0.08  # of a still edge
NATURAL_CONTRAST = 1.1  # it undoes the blur of enlarging the quads, and clears faint haze
HARDEST_CONTRAST = 8.0
CHANGED = 5.0  # times the noise, over Y, U and V
QUAD_NOISE = 1.2  # times a cell's
# The perceptron is fitted at the default margin. Below it, colour is less and less corrected; at
# either end, the threshold lies beyond every sureness.
MOST_CORRECTION = 0.5
MARGINS = 0, 0.02, Tuning.margin, 0.98, 1
THRESHOLDS, CORRECTIONS = (-99, -0.9, 0, 0.6, 99), (0, 0, *[MOST_CORRECTION] * 3)
ROOM, SPEAKER, BOTH = 1, 2, 3


class Fine:
    def __init__(self, intake: Intake, background: Background) -> None:
        self._intake, self._background, backend = intake, background, intake.backend
        rows, columns = intake.planes.u.shape
        self.alpha = backend.zeros(intake.shape, np.uint8)
        self.decider = backend.zeros((rows, columns), np.uint8)  # 255 where colour decided
        self.fields = backend.zeros((fields.FIELDS, intake.grid_shape[0], columns))
        self.evidence = backend.zeros((matting.PLANES, rows, columns + 2 * matting.APRON), np.uint8)
        self.step = intake.grid_shape[0] / rows  # cells for each quad
        self._detail = backend.zeros((rows, columns), np.uint8)
        self._behind = backend.zeros((3, rows, columns), np.uint8)
        self._history = backend.zeros((3, *self.evidence.shape[1:]), np.uint8)
        self._tiles = np.full(tile_shape((rows, columns)), BOTH, np.uint8)
        self._priors: dict[Prior, Array] = {}
        self._guide: tuple[Array, ...] = ()
        self._decided_on = np.zeros((3, *intake.grid_shape), np.float32)

    @property
    def noise(self) -> float:
        return QUAD_NOISE * self._background.noise

    def refine(
        self, colors: Array, cells: Array, detection: Detection | None, tuning: Tuning, grid: Grid
    ) -> None:
        """`colors` and `cells` hold the fields on the grid, the zone first among the latter."""
        backend, quads = self._intake.backend, self.decider.shape
        if (prior := prior_of(detection)) not in self._priors:
            self._priors[prior] = backend.keep(np.vstack(load(prior, "quads")))
        self._weights = self._priors[prior]
        self._parameters = backend.upload("parameters", self._parameters_for(tuning, grid))
        self._guide = ()
        if detection and detection.guide is not None:
            place = self._place(detection, detection.guide.shape[1:])
            self._guide = backend.upload("guide", detection.guide), backend.upload("place", place)

        sides = (cells[0] < 1).view(np.uint8) + 2 * (cells[0] > 0).view(np.uint8)
        tiles = flags_in_tiles(sides, quads)
        for side, level in ((ROOM, 0), (SPEAKER, 255)):
            left = backend.upload(f"left {side}", _mask((tiles == side) & (self._tiles != side)))
            filled = self.evidence, self._history, self.alpha, self.decider
            backend.run(matting.settle, quads, *filled, level, tiles=left)
        self._tiles, self.crossed = tiles, backend.upload("crossed", _mask(tiles == BOTH))

        bands = tiles_read_by(_mask(tiles == BOTH), self.fields.shape[1], self.step)
        given = backend.upload("colors", colors), backend.upload("cells", cells), self.fields
        step, bands = cells.shape[2] / quads[1], backend.upload("bands", bands)
        backend.run(fields.widen_fields, self.fields.shape[1:], *given, step, tiles=bands)
        self._decided_on[:] = grid.color
        self._decide(self.crossed)

    def follow(self, grid: Grid) -> None:
        """With the same fields. A tile whose colours have not changed keeps its alpha."""
        changed = _note_changes(grid.color, self._decided_on, CHANGED * self._background.noise)
        tiles = flags_in_tiles(changed, self.decider.shape) & (self._tiles == BOTH)
        self._decide(self._intake.backend.upload("changed", tiles))

    def _decide(self, tiles: Array) -> None:
        intake, run, quads = self._intake, self._intake.backend.run, self.decider.shape
        evidence, history, behind = self.evidence, self._history, self._behind
        if self._guide:
            run(matting.read_detail, quads, *intake.quads, *self._guide, self._detail, tiles=tiles)
        read = *intake.quads, self._background.plate.planes, self._detail, self.fields
        filled = self._parameters, evidence, behind
        run(matting.weigh_colors, quads, *read, *filled, self.step, tiles=tiles)
        luma, u, v = intake.planes
        weighed = evidence, self.fields, self._weights, self._parameters, u, v
        run(matting.decide, quads, *weighed, history, self.decider, self.step, tiles=tiles)
        decided = history, behind, self.fields, self._parameters
        made = luma.view(np.uint16), u, v, self.alpha.view(np.uint16)
        run(detail.finish, quads, *decided, *made, self.step, tiles=self.crossed)

    def _parameters_for(self, tuning: Tuning, grid: Grid) -> Array:
        contrast = NATURAL_CONTRAST * (HARDEST_CONTRAST / NATURAL_CONTRAST) ** tuning.hardness
        memory = exp(-grid.elapsed_s / MEMORY_S)
        margin = [np.interp(tuning.margin, MARGINS, one) for one in (THRESHOLDS, CORRECTIONS)]
        return np.array([*margin, contrast, tuning.feather, self.noise, memory], np.float32)

    def _place(self, detection: Detection, shape: tuple[int, ...]) -> Array:
        """Where the first quad is in the network's picture, the steps to the next, and its gain."""
        window = detection.window
        per_cell = np.divide(shape, (window.rows, window.columns))
        steps = per_cell * self._intake.grid_shape / self._detail.shape
        first = (steps - 1) / 2 - per_cell * (window.top, window.left)
        return np.array([*first, *steps, detection.gain], np.float32)


@sequential
def _note_changes(color: Array, last: Array, least: float) -> Array:
    """The cells that have changed since `last`, which is brought up to date in those."""
    changed = np.empty(color.shape[1:], np.uint8)
    for y in range(color.shape[1]):
        for x in range(color.shape[2]):
            change = abs(color[0, y, x] - last[0, y, x]) + abs(color[1, y, x] - last[1, y, x])
            changed[y, x] = change + abs(color[2, y, x] - last[2, y, x]) > least
            for channel in range(3):
                last[channel, y, x] = color[channel, y, x] if changed[y, x] else last[channel, y, x]
    return changed


def _mask(chosen: Array) -> Array:
    return chosen.view(np.uint8)
