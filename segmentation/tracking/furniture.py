"""The chair and the desk, where the network has taken them for a part of the speaker."""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.background.comparison import Comparison
from segmentation.depth.surfaces import Surfaces
from segmentation.grid import Grid
from segmentation.morphology import dilate, erode, opened
from segmentation.regions import Regions, joined
from segmentation.tracking.people import People

BEHIND_TRUNK_M, UNCOVERED_S = 0.1, 0.35
# A chair's back is a plateau beside the head or the shoulders. A far arm is rounder.
GENTLE_SPREAD, FLAT_SPREAD = 1.2, 0.6  # in tolerances: at most, and on average
TALL_M, BELOW_CROWN_M, FARTHEST_M = 0.08, 0.5, 1.6
RIM_CELLS = 4


class Furniture:
    def __init__(self, shape: tuple[int, int]) -> None:
        self._covered_s = np.full(shape, -np.inf)  # when the speaker last hid each cell

    def find(
        self,
        grid: Grid,
        surfaces: Surfaces,
        room: Comparison,
        person: Array,
        before: People,
        is_rough: bool,
    ) -> Array:
        """The cells of `person` that are furniture. Only a rough mask is doubted for its shape."""
        is_back = grid.depth_m > before.depth_m + BEHIND_TRUNK_M
        self._covered_s[(before.shown & surfaces.smooth & ~is_back).view(bool)] = grid.time_s
        found = self._uncovered(grid, surfaces, room, person, is_back)
        if is_rough:
            found |= _backrest(grid, surfaces, person, is_back, before) | _desk(surfaces, person)
        return found

    def _uncovered(
        self, grid: Grid, surfaces: Surfaces, room: Comparison, person: Array, is_back: Array
    ) -> Array:
        """A surface behind the trunk that is mostly no person, where known or just uncovered."""
        back = surfaces.smooth & is_back
        doubted = person & back & (room.same | (self._covered_s > grid.time_s - UNCOVERED_S))
        if not (doubted := opened(doubted, 1)).any():
            return doubted
        pieces = Regions.of(back)
        uncovered: Array = person & dilate(doubted, 1) & pieces.cells(pieces.mean(person) < 0.5)
        return uncovered


def _backrest(
    grid: Grid, surfaces: Surfaces, person: Array, is_back: Array, before: People
) -> Array:
    gentle = erode(person & (surfaces.spread < GENTLE_SPREAD), 1)
    if before.depth_m > FARTHEST_M or not (gentle & is_back).any():
        return np.zeros_like(person)
    gentle &= joined(person, person & surfaces.smooth & ~is_back)  # or it is a second speaker
    pieces, scale = Regions.of(gentle), grid.focal / before.depth_m
    _, top, _, rows, _ = pieces.boxes.T
    is_chair = (pieces.mean(is_back) > 0.95) & (pieces.mean(surfaces.spread) < FLAT_SPREAD)
    is_chair &= (rows > TALL_M * scale) & (
        top < cv2.boundingRect(person)[1] + BELOW_CROWN_M * scale
    )
    with_rim: Array = dilate(pieces.cells(is_chair), RIM_CELLS) & person & is_back
    return with_rim


def _desk(surfaces: Surfaces, person: Array) -> Array:
    """A level surface at the picture's foot that runs on beyond the person, or out of sight."""
    if not (surfaces.lying[-5:] & person[-5:]).any():
        return np.zeros_like(person)
    pieces = Regions.of(dilate(surfaces.lying, 2))
    is_wide = pieces.boxes[:, 2] > 0.9 * person.shape[1]
    desk: Array = person & pieces.cells(pieces.rising & (is_wide | (pieces.mean(person) < 0.6)))
    return desk
