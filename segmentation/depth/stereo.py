"""Depth from a rectified pair: census matching on the back end, then semi-global smoothing.

Disparities are in half cells.
"""

from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels import census
from gpu_kernels.backend import Array, Backend
from gpu_kernels.cpu import sequential
from gpu_kernels.planes import Converter

NEAREST_M = 0.3
MOST_DISPARITIES = 96
# In differing bits of a cell, of 112.
SLANT, JUMP = 12, 90
EDGE_LEVELS = 12.0  # a step in luma of this size halves the cost of a jump
UNIQUE = 0.9  # the best match must cost less than this share of any other
SPECKLE_CELLS = 40
SUBSTEPS = 16


class Match(NamedTuple):
    costs: Array  # rows x columns x disparities, uint8: differing bits
    per_inverse_depth: float  # disparity over inverse depth

    def inverse_depth(self, luma: Array) -> Array:
        """0 where the match is ambiguous, or hidden from the right view."""
        disparity = _choose(_smoothed(self.costs, luma), self.costs)
        cv2.filterSpeckles(disparity, 0, min(SPECKLE_CELLS, luma.size // 100), SUBSTEPS)
        disparity = cv2.medianBlur(disparity, 3)
        return disparity.astype(np.float32) / np.float32(SUBSTEPS * self.per_inverse_depth)


class Matcher:
    """For frames of one size, from one rig."""

    def __init__(
        self, backend: Backend, shape: tuple[int, int], cells: tuple[int, int], spread_px_m: float
    ) -> None:
        """`spread_px_m` is the focal length times the baseline."""
        self._backend, self._cells, self.spread_px_m = backend, cells, spread_px_m
        self._converter = Converter(backend, shape)
        rows, columns = self._shape = 2 * cells[0], 2 * cells[1]
        self._steps = shape[0] / rows, shape[1] / columns
        self._per_inverse_depth = spread_px_m / self._steps[1]
        disparities = min(16 * ceil(self._per_inverse_depth / NEAREST_M / 16), MOST_DISPARITIES)
        self._view = backend.zeros((rows + 2 * census.APRON, columns + 2 * census.APRON))
        self._left = backend.zeros(self._shape, np.int32)
        self._right = backend.zeros((rows, columns + disparities), np.int32)
        self._costs = backend.zeros((cells[0] * disparities, cells[1]), np.uint8)

    def match(self, left_luma: Array, right_rgb: Array) -> Match:
        run, view = self._backend.run, self._view
        right_luma = self._converter.convert(right_rgb, "right").y
        for luma, codes in (left_luma, self._left), (right_luma, self._right):
            run(census.shrink_view, view.shape, luma, view, *self._steps)
            run(census.census, self._shape, view, codes, codes.shape[1] - self._shape[1])
        run(census.match_codes, self._costs.shape, self._left, self._right, self._costs)
        rows = self._backend.download(self._costs)[0].reshape(self._cells[0], -1, self._cells[1])
        costs = np.array([cv2.transpose(row) for row in rows])
        _level_unseen(costs)
        return Match(costs, self._per_inverse_depth)


@sequential
def _level_unseen(costs: Array) -> None:
    """A disparity that leads out of the right view is neither good nor bad."""
    for y in range(costs.shape[0]):
        for x in range(min(costs.shape[2] // 2, costs.shape[1])):
            seen = costs[y, x, : 2 * x + 1]
            costs[y, x, 2 * x + 1 :] = (int(seen.min()) + int(seen.sum()) // len(seen)) // 2


@sequential
def _smoothed(costs: Array, luma: Array) -> Array:
    """Sum the cheapest paths into each cell from its four sides (Hirschmüller, 2008)."""
    rows, columns, disparities = costs.shape
    totals = np.zeros(costs.shape, np.int16)
    for sense in (1, -1):
        # Each path's last two cells, with a wall at either end of the disparities.
        paths = np.zeros((2, columns + 1, disparities + 2), np.int16)
        paths[:, :, 0] = paths[:, :, -1] = 9999
        lowest = np.zeros(columns + 1, np.int16)
        for i in range(rows):
            y = i if sense > 0 else rows - 1 - i
            paths[:, columns, 1:-1] = lowest[columns] = 0
            for j in range(columns):
                x = j if sense > 0 else columns - 1 - j
                beside, above = luma[y, x - sense if j else x], luma[y - sense if i else y, x]
                for path, turn, before in (columns, j & 1, beside), (x, i & 1, above):
                    jump = SLANT + int(JUMP / (1.0 + abs(luma[y, x] - before) / EDGE_LEVELS))
                    ends = paths[turn, path], paths[1 - turn, path]
                    lowest[path] = _extend(*ends, costs[y, x], totals[y, x], lowest[path], jump)
    return totals


def _extend(old: Array, new: Array, costs: Array, totals: Array, lowest: int, jump: int) -> int:
    far, best = np.int16(lowest + jump), np.int16(9999)
    for d in range(len(costs)):
        near = np.int16(min(old[d], old[d + 2]) + SLANT)
        cost = np.int16(min(old[d + 1], near, far) - lowest + np.int16(costs[d]))
        new[d + 1] = cost
        totals[d] += cost
        best = min(best, cost)
    return int(best)


@sequential
def _choose(totals: Array, costs: Array) -> Array:
    """Each cell's disparity in SUBSTEPS, or 0."""
    rows, columns, disparities = totals.shape
    chosen = np.zeros((rows, columns), np.int16)
    for y in range(rows):
        for x in range(columns):
            own, key = totals[y, x], np.int32(1 << 30)
            for d in range(disparities):
                key = min(key, np.int32(own[d] * 128 + d))
            best, rival = int(key) & 127, np.int16(9999)
            for d in range(disparities):
                rival = min(rival, own[d] if abs(d - best) > 2 else np.int16(9999))
            if best < disparities - 1 and best <= 2 * x and own[best] < UNIQUE * rival:
                offset = _between(costs, y, x, best) if best else 0.0
                chosen[y, x] = max(int(SUBSTEPS * (best + offset) + 0.5), 1)
    return chosen


def _between(costs: Array, y: int, x: int, best: int) -> float:
    """The tip of a V through the costs around the cell; smoothing would pull it to whole steps."""
    below = at = above = 0
    for row in range(max(y - 1, 0), min(y + 2, costs.shape[0])):
        for column in range(max(x - 1, 0), min(x + 2, costs.shape[1])):
            below += int(costs[row, column, best - 1])
            at += int(costs[row, column, best])
            above += int(costs[row, column, best + 1])
    return min(max(0.5 * (below - above) / (max(below, above, at + 1) - at), -0.5), 0.5)
