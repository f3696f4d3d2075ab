"""From a prior on the grid to the matte: first by cells, then by quads and pixels in the zone."""

from dataclasses import replace

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from gpu_kernels.fields import COLOR_FIELDS, FIELDS
from gpu_kernels.maths import clamp, ramp, real
from segmentation.background.model import Background
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.matte import Head, Matte
from segmentation.matting.coarse import Coarse
from segmentation.matting.fine import Fine
from segmentation.matting.perceptrons import load, prior_of
from segmentation.morphology import blur, dilate, erode
from segmentation.observation import Observation
from segmentation.person.detector import Detection
from segmentation.stopwatch import Stopwatch
from segmentation.tracking.people import People
from segmentation.tuning import Tuning

ZONE_SIGMA, ZONE_TRIM = 0.75, 0.04  # its width in cells, and the share of that blur cut off
WISPS_FROM = 0.15  # so wispy a cell is in the zone, however far from the outline
FURTHEST_CELLS = 4  # from the speaker: nothing beyond is ever shown
# Where the grid's alpha differs this much from the network's, the network's detail is dropped.
AGREES_WITHIN, DIFFERS_FROM = 0.15, 0.5


class Refiner:
    def __init__(self, intake: Intake, background: Background, stopwatch: Stopwatch) -> None:
        self._intake, self._lap = intake, stopwatch.lap
        self.coarse, self.fine = Coarse(intake.grid_shape, background), Fine(intake, background)
        self._cells = np.zeros((FIELDS - COLOR_FIELDS, *intake.grid_shape), np.float32)
        self.zone = self._cells[0]
        self._blank = intake.backend.zeros(intake.shape, np.uint8)

    def refine(
        self,
        seen: Observation,
        prior: Array,
        detection: Detection | None,
        people: People,
        heads: tuple[Head, ...],
        tuning: Tuning,
    ) -> Matte:
        """`detection` is the network's, if the prior comes from it."""
        grid, coarse = seen.grid, self.coarse
        kind = prior_of(detection)
        network = detection.probability if detection else prior
        least_apart = 1.1 * (tuning.margin - Tuning.margin) / (1 - Tuning.margin)
        coarse.update(seen, prior, prior - network, people, load(kind, "cells"), least_apart)
        if seen.surfaces:  # colour does not overrule depth inside what depth has added
            np.maximum(coarse.alpha, erode(seen.surfaces.smooth & people.held, 1), out=coarse.alpha)
        allowed = 1 - erode(people.others & ~people.held, 1)  # a passer-by may be dressed alike
        coarse.alpha *= allowed
        speaker = (coarse.alpha > 0.5).view(np.uint8)
        spread = blur(coarse.alpha, ZONE_SIGMA * (1 + tuning.feather))
        detailed = network if kind == "matting" else np.full_like(prior, -1)
        reached = dilate(speaker, FURTHEST_CELLS) & allowed
        _mark(coarse.alpha, spread, coarse.wisps, detailed, reached, *self._cells)
        self._lap("cells")
        self.fine.refine(coarse.colors.fields, self._cells, detection, tuning, grid)
        self._intake.backend.flush()
        self._lap("edge")
        return Matte(self._intake.planes, self.fine.alpha, grid, speaker, heads, seen.cues)

    def follow(self, last: Matte, grid: Grid) -> Matte:
        """For a frame in which the outline has only drifted. All on the grid is kept."""
        self.fine.follow(grid)
        self._intake.backend.flush()
        self._lap("edge")
        return replace(last, grid=grid, is_kept=True)

    def nobody(self, seen: Observation, lacking: str) -> Matte:
        self.zone[:] = 0
        speaker = np.zeros(seen.grid.shape, np.uint8)
        return Matte(self._intake.planes, self._blank, seen.grid, speaker, (), seen.cues, lacking)


@sequential
def _mark(
    alpha: Array,
    spread: Array,
    wisps: Array,
    network: Array,
    reached: Array,
    zone: Array,
    coarse: Array,
    wispy: Array,
    detailed: Array,
) -> None:
    for y in range(alpha.shape[0]):
        for x in range(alpha.shape[1]):
            opened = 0.3 * max(wisps[y, x] - WISPS_FROM, 0.0)
            within = clamp(ramp(spread[y, x], ZONE_TRIM, 1.0 - ZONE_TRIM), opened, 1.0 - opened)
            zone[y, x], coarse[y, x] = within * real(reached[y, x]), alpha[y, x]
            detailed[y, x] = ramp(abs(alpha[y, x] - network[y, x]), DIFFERS_FROM, AGREES_WITHIN)
            wispy[y, x] = wisps[y, x]
