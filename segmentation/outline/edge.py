"""Runs the matting kernels in the tiles that the uncertainty zone crosses, and fills the others."""

from math import exp

import numpy as np

from gpu_kernels import matting
from gpu_kernels.backend import Array, tile_shape
from segmentation.intake import Intake
from segmentation.outline.tiles import flags_in_tiles
from segmentation.tuning import Tuning

MEMORY_S = 0.079  # of a still edge
NATURAL_CONTRAST = 1.03  # it clears the faint haze that noise leaves at either end
HARDEST_CONTRAST = 8.0
QUAD_NOISE = 1.2  # times a cell's
ROOM, SPEAKER, BOTH = 1, 2, 3


class Edge:
    def __init__(self, intake: Intake) -> None:
        self._intake, backend = intake, intake.backend
        rows, columns = intake.planes.u.shape
        self.alpha = backend.zeros(intake.shape, np.uint8)
        self.decider = backend.zeros((rows, columns), np.uint8)  # 255 where colour decided
        self._fields = backend.zeros((matting.FIELDS, intake.grid_shape[0], columns))
        self._behind = backend.zeros((3, rows, columns), np.uint8)
        self._votes = backend.zeros((3, rows, columns + 2 * matting.APRON), np.uint8)
        self._history = backend.zeros(self._votes.shape, np.uint8)
        self._tiles = np.full(tile_shape((rows, columns)), BOTH, np.uint8)

    def refine(
        self,
        looks: Array,
        zone: Array,
        plate: Array,
        tuning: Tuning,
        noise: float,
        elapsed_s: float,
    ) -> None:
        intake, run, upload = self._intake, self._intake.backend.run, self._intake.backend.upload
        fields, votes, history, behind = self._fields, self._votes, self._history, self._behind
        quads, prior = intake.planes.u.shape, zone[0]
        down, across = prior.shape[0] / quads[0], prior.shape[1] / quads[1]

        sides = (prior < 1).view(np.uint8) + 2 * (prior > 0).view(np.uint8)
        tiles = flags_in_tiles(sides, quads)
        for side, level in ((ROOM, 0.0), (SPEAKER, 1.0)):
            stale = upload(f"stale {side}", _mask((tiles == side) & (self._tiles != side)))
            run(matting.settle, quads, history, self.alpha, self.decider, level, tiles=stale)
        self._tiles = tiles

        crossed = upload("crossed", _mask(tiles == BOTH))
        bands = upload("bands", _mask(flags_in_tiles(sides, fields.shape[1:], 2.0) == BOTH))
        cells = upload("looks", looks), upload("zone", zone)
        dials = upload("dials", _dials(tuning, noise, elapsed_s))
        run(matting.widen_fields, fields.shape[1:], *cells, fields, across, tiles=bands)
        given = *intake.quads, plate, fields, dials
        run(matting.weigh_colors, quads, *given, votes, behind, down, tiles=crossed)
        luma, u, v = intake.planes
        made = history, self.decider, u, v
        run(matting.decide, quads, votes, fields, dials, behind, *made, down, tiles=crossed)
        pairs = luma.view(np.uint16), self.alpha.view(np.uint16)
        run(matting.finish, quads, history, behind, fields, dials, *pairs, down, tiles=crossed)


def _mask(chosen: Array) -> Array:
    return chosen.view(np.uint8)


def _dials(tuning: Tuning, noise: float, elapsed_s: float) -> Array:
    contrast = NATURAL_CONTRAST * (HARDEST_CONTRAST / NATURAL_CONTRAST) ** tuning.hardness
    memory = exp(-elapsed_s / MEMORY_S)
    return np.array(
        [tuning.margin, contrast, tuning.feather, QUAD_NOISE * noise, memory], np.float32
    )
