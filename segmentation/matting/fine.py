"""Runs the matting kernels in the tiles that the uncertainty zone crosses, and fills the others."""

from math import exp

import numpy as np

from gpu_kernels import detail, fields, matting
from gpu_kernels.backend import Array, tile_shape
from segmentation.background.model import Background
from segmentation.intake import Intake
from segmentation.matting.perceptrons import Prior, load, prior_of
from segmentation.person.detector import Detection
from segmentation.tiles import flags_in_tiles, tiles_read_by
from segmentation.tuning import Tuning

MEMORY_S = 0.08  # of a still edge
NATURAL_CONTRAST = 1.1  # it undoes the blur of enlarging the quads, and clears faint haze
HARDEST_CONTRAST = 8.0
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
        self._weights: dict[Prior, Array] = {}

    @property
    def noise(self) -> float:
        return QUAD_NOISE * self._background.noise

    def refine(
        self,
        colors: Array,
        cells: Array,
        detection: Detection | None,
        tuning: Tuning,
        elapsed_s: float,
    ) -> None:
        """`colors` and `cells` hold the fields on the grid, the zone first among the latter."""
        intake, backend, step = self._intake, self._intake.backend, self.step
        run, upload, quads = backend.run, backend.upload, intake.planes.u.shape
        wide, evidence, history, behind = self.fields, self.evidence, self._history, self._behind
        if (prior := prior_of(detection)) not in self._weights:
            self._weights[prior] = backend.keep(np.vstack(load(prior, "quads")))

        sides = (cells[0] < 1).view(np.uint8) + 2 * (cells[0] > 0).view(np.uint8)
        tiles = flags_in_tiles(sides, quads)
        for side, level in ((ROOM, 0), (SPEAKER, 255)):
            left = upload(f"left {side}", _mask((tiles == side) & (self._tiles != side)))
            run(
                matting.settle,
                quads,
                evidence,
                history,
                self.alpha,
                self.decider,
                level,
                tiles=left,
            )
        self._tiles = tiles

        crossed = self.crossed = upload("crossed", _mask(tiles == BOTH))
        bands = upload("bands", tiles_read_by(_mask(tiles == BOTH), wide.shape[1], step))
        parameters = upload("parameters", self._parameters(tuning, elapsed_s))
        given = upload("colors", colors), upload("cells", cells)
        run(
            fields.widen_fields,
            wide.shape[1:],
            *given,
            wide,
            cells.shape[2] / quads[1],
            tiles=bands,
        )
        if detection and detection.guide is not None:
            guide = upload("guide", detection.guide)
            place = upload("place", self._place(detection, guide.shape[1:]))
            run(
                matting.read_detail, quads, *intake.quads, guide, place, self._detail, tiles=crossed
            )
        read = *intake.quads, self._background.plate.planes, self._detail, wide, parameters
        run(matting.weigh_colors, quads, *read, evidence, behind, step, tiles=crossed)
        luma, u, v = intake.planes
        weighed = evidence, wide, self._weights[prior], parameters, behind
        made = history, self.decider, u, v
        run(matting.decide, quads, *weighed, *made, step, tiles=crossed)
        pairs = luma.view(np.uint16), self.alpha.view(np.uint16)
        run(detail.finish, quads, history, behind, wide, parameters, *pairs, step, tiles=crossed)

    def _parameters(self, tuning: Tuning, elapsed_s: float) -> Array:
        contrast = NATURAL_CONTRAST * (HARDEST_CONTRAST / NATURAL_CONTRAST) ** tuning.hardness
        memory = exp(-elapsed_s / MEMORY_S)
        margin = [np.interp(tuning.margin, MARGINS, one) for one in (THRESHOLDS, CORRECTIONS)]
        return np.array([*margin, contrast, tuning.feather, self.noise, memory], np.float32)

    def _place(self, detection: Detection, shape: tuple[int, ...]) -> Array:
        """Where the first quad is in the network's picture, the steps to the next, and its gain."""
        window = detection.window
        per_cell = np.divide(shape, (window.rows, window.columns))
        steps = per_cell * self._intake.grid_shape / self._detail.shape
        first = (steps - 1) / 2 - per_cell * (window.top, window.left)
        return np.array([*first, *steps, detection.gain], np.float32)


def _mask(chosen: Array) -> Array:
    return chosen.view(np.uint8)
