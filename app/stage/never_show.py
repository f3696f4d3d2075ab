"""Takes the never-show areas out of a matte, whatever the cut-out has found there."""

from dataclasses import replace
from math import ceil

import numpy as np

from app.stage.geometry import Rect
from app.stage.painter import touched_tiles
from gpu_kernels import compose
from gpu_kernels.backend import Array, Backend
from segmentation.matte import Matte

Areas = tuple[Rect, ...]  # of the upright camera picture


class NeverShow:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._made_for: tuple[Areas, tuple[int, ...]] | None = None

    def without(self, matte: Matte, areas: Areas) -> Matte:
        """An area grows to whole tiles. The segmenter's own alpha is left as it is."""
        if not areas:
            return matte
        backend, shape = self._backend, matte.alpha.shape
        if self._made_for != (areas, shape):
            hidden = np.any([touched_tiles(area, *shape) for area in areas], axis=0)
            self._tiles = backend.keep((~hidden).astype(np.uint8))
            self._cells = cells_outside(areas, matte.grid.shape)
            self._alpha, self._made_for = backend.zeros(shape, np.uint8), (areas, shape)
        backend.run(compose.copy, shape, matte.alpha, self._alpha, tiles=self._tiles)
        heads = tuple(h for h in matte.heads if not any(area.holds(h.x, h.y) for area in areas))
        return replace(matte, alpha=self._alpha, speaker=matte.speaker & self._cells, heads=heads)


def cells_outside(areas: Areas, shape: tuple[int, ...]) -> Array:
    """1 where no area touches the cell."""
    cells, (rows, columns) = np.ones(shape[:2], np.uint8), shape[:2]
    for area in areas:
        top, left = int(area.y * rows), int(area.x * columns)
        cells[top : ceil(area.bottom * rows), left : ceil(area.right * columns)] = 0
    return cells
