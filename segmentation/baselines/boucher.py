"""Boucher, Martinot and Vincent, "Depth camera to improve segmenting people..." (2015).

As published, with its own hard edge. The paper's camera gave it a person's mask; here that is the
silhouette that `range` finds.
"""

from functools import cached_property

import cv2
import numpy as np

from gpu_kernels import margin
from gpu_kernels.backend import Array
from segmentation.baselines.baseline import Given
from segmentation.baselines.range import Range, silhouettes
from segmentation.matte import Head, Matte
from segmentation.morphology import blur, dilate, erode
from segmentation.tiles import flags_in_tiles

RAW, MORPHOLOGY, COLOR, FUSED = range(4)
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))  # the paper's 3 px are about a cell
BLUR_CELLS = 1.0
HALF_MARGIN_LEVELS = 22.0  # s when the slider is at one half; at 1 it has no end
NEVER = 1e6


class Boucher(Range):
    _tiles: Array | int = 1  # reached in the last frame

    @cached_property
    def _labels(self) -> Array:
        rows, columns = self.intake.shape
        return self.intake.backend.zeros((rows + 2, columns + 2), np.uint8)

    def foreground(self, given: Given) -> Array:
        return silhouettes(given)

    def finish(self, given: Given, mask: Array, heads: tuple[Head, ...]) -> Matte:
        seen, parameters, tuning, grid = given.seen, given.parameters, given.tuning, given.seen.grid
        by_depth, stage = mask.astype(np.float32), round(parameters["stage"])
        if stage >= MORPHOLOGY:
            by_depth = blur(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, DISC), BLUR_CELLS)
        mask = (by_depth > 0.5).view(np.uint8)
        radius = max(round(parameters["zone"] / 100 * grid.shape[0]), 1)
        inner, outer = erode(mask, radius), dilate(mask, radius)
        # Far from any sure cell of a side, as along a finger, depth's own label stands in.
        speaker = _local_mean(grid.color, inner + 0.01 * mask, 2 * radius + 1)
        behind = _local_mean(grid.color, 1 - outer + 0.01 * (1 - mask), 2 * radius + 1)
        cells = np.array([by_depth, outer - inner, *speaker, *behind], np.float32)
        self.refiner.zone[:] = (inner + outer) / 2  # for the preview

        s = HALF_MARGIN_LEVELS * tuning.margin / max(1 - tuning.margin, 1 / NEVER)
        softness = min(2 * tuning.softness, 1) * (stage == FUSED)
        self._decide(cells, outer, [{COLOR: 0, FUSED: s}.get(stage, NEVER), stage > RAW, softness])
        return Matte(self.intake.planes, self.refiner.fine.alpha, grid, outer, heads, seen.cues)

    def _decide(self, cells: Array, reached: Array, numbers: list[float]) -> None:
        intake, fine, backend = self.intake, self.refiner.fine, self.intake.backend
        before, self._tiles = self._tiles, flags_in_tiles(reached, intake.shape)
        tiles = backend.upload("reached", before | self._tiles)
        parameters = backend.upload("margin", np.array(numbers, np.float32))
        steps = reached.shape[0] / intake.shape[0], reached.shape[1] / intake.shape[1]
        read = *intake.planes, backend.upload("means", cells), parameters
        made = self._labels, fine.decider
        backend.run(margin.apply_margin, intake.shape, *read, *made, *steps, tiles=tiles)
        backend.run(margin.blur_labels, intake.shape, made[0], parameters, fine.alpha, tiles=tiles)


def _local_mean(color: Array, weights: Array, radius: int) -> list[Array]:
    weights, window = weights.astype(np.float32), (2 * radius + 1, 2 * radius + 1)
    total = cv2.blur(weights, window) + 1e-9
    return [cv2.blur(plane * weights, window) / total for plane in color]
