"""Boucher, Martinot and Vincent, "Depth camera to improve segmenting people..." (2015).

As published, with its own hard edge. The paper's camera gave it a person's mask; here that is the
silhouette that `range` finds.
"""

import cv2
import numpy as np

from gpu_kernels import margin
from gpu_kernels.backend import Array, tile_shape
from segmentation.classic.finish import learn_around
from segmentation.classic.silhouettes import NO_DEPTH, Silhouettes
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.methods import parameters_of
from segmentation.morphology import grow, shrink, soften
from segmentation.outline.tiles import flags_in_tiles
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

RAW, MORPHOLOGY, COLOR, FUSED = range(4)
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))  # the paper's 3 px are about a cell
BLUR_CELLS = 1.0
HALF_MARGIN_LEVELS = 22.0  # s when the slider is at one half; at 1 it has no end
NEVER = 1e6


class Boucher:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._silhouettes = bench, Silhouettes(bench)
        rows, columns = bench.intake.shape
        self._labels = bench.intake.backend.zeros((rows + 2, columns + 2), np.uint8)
        self._tiles = np.zeros(tile_shape((rows, columns)), np.uint8)

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench, parameters = self._bench, parameters_of(tuning)
        room, cues = bench.compare_room(grid), bench.cues(grid, tuning)
        if Cue.DEPTH not in cues:
            return bench.nobody(grid, NO_DEPTH)
        cast = self._silhouettes.find(grid, room, cues, bench.click())
        bench.stopwatch.lap("find")

        by_depth, stage = cast.body.astype(np.float32), round(parameters["stage"])
        if stage >= MORPHOLOGY:
            by_depth = soften(cv2.morphologyEx(cast.body, cv2.MORPH_CLOSE, DISC), BLUR_CELLS)
        mask = (by_depth > 0.5).view(np.uint8)
        radius = max(round(parameters["zone"] / 100 * grid.shape[0]), 1)
        inner, outer = shrink(mask, radius), grow(mask, radius)
        # Far from any sure cell of a side, as along a finger, depth's own label stands in.
        speaker = _local_mean(grid.color, inner + 0.01 * mask, 2 * radius + 1)
        behind = _local_mean(grid.color, 1 - outer + 0.01 * (1 - mask), 2 * radius + 1)
        cells = np.array([by_depth, outer - inner, *speaker, *behind], np.float32)
        bench.zone.planes[0] = (inner + outer) / 2  # for the preview
        bench.stopwatch.lap("zone")

        s = HALF_MARGIN_LEVELS * tuning.margin / max(1 - tuning.margin, 1 / NEVER)
        blur = min(2 * tuning.softness, 1) * (stage == FUSED)
        self._decide(cells, outer, [{COLOR: 0, FUSED: s}.get(stage, NEVER), stage > RAW, blur])
        bench.stopwatch.lap("edge")
        learn_around(bench, grid, room, cues, mask | cast.bystanders)
        return bench.matte(grid, outer, cast.heads, cues)

    def _decide(self, cells: Array, reached: Array, settings: list[float]) -> None:
        intake, edge, backend = self._bench.intake, self._bench.edge, self._bench.intake.backend
        before, self._tiles = self._tiles, flags_in_tiles(reached, intake.shape)
        tiles = backend.upload("reached", before | self._tiles)
        dials = backend.upload("margin", np.array(settings, np.float32))
        steps = reached.shape[0] / intake.shape[0], reached.shape[1] / intake.shape[1]
        given = *intake.planes, backend.upload("means", cells), dials, self._labels, edge.decider
        backend.run(margin.apply_margin, intake.shape, *given, *steps, tiles=tiles)
        backend.run(margin.blur_labels, intake.shape, self._labels, dials, edge.alpha, tiles=tiles)


def _local_mean(color: Array, weights: Array, radius: int) -> list[Array]:
    weights, window = weights.astype(np.float32), (2 * radius + 1, 2 * radius + 1)
    total = cv2.blur(weights, window) + 1e-9
    return [cv2.blur(plane * weights, window) / total for plane in color]
