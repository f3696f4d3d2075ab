"""What depth says by itself: where it can be trusted, and what stands clear of its surroundings."""

from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST, sequential
from gpu_kernels.maths import ramp, real
from segmentation.grid import Grid
from segmentation.morphology import grow, shrink

# Two readings of one surface differ by the matcher's noise, even in nearness, and by its own shape.
NEARNESS_NOISE = 0.013
ROUGHNESS_M = 0.013
SMOOTH_SPREAD, BROKEN_SPREAD = 1.3, 4.7  # among neighbours, in tolerances
CLEAR_FROM, CLEAR_TO = 0.62, 1.7  # in tolerances
# A surface that recedes this many metres for each metre up the picture is a desk or a floor.
LEVEL_SLOPE = 2.0
STEP_SLOPE = 12.0  # and more than this is an edge
# From the colour camera to the right-hand imager. It is much the same on every RealSense.
SHADOW_BASELINE_M = 0.075
SHADOW_FADE = 1.5  # in cells
LIMB_M = 0.05  # its radius
UNTRUSTED = 1e3  # nearer than anything, so that it is never taken for the surroundings


class Relief(NamedTuple):
    spread: Array  # of nearness, among a cell's neighbours
    smooth: Array  # 0-1: measured, and neither an edge nor a speckle
    clear: Array  # 0-1: nearer than what lies on both sides of it, and not a level surface
    lying: Array  # 0-1: a level surface that does not stand clear
    filled: Array  # nearness; holes and speckles have that of their farther end, as a shadow would
    shadow: Array  # 0-1: a hole just where the sensor's second view is hidden by something near

    @property
    def unbroken(self) -> Array:
        """True where neither a step in depth nor the rim of a hole runs through the cell."""
        unbroken: Array = (self.smooth > 0) | (self.spread == 0)
        return unbroken

    def slender(self, cells_per_m: float) -> Array:
        """1 in what stands clear and is no wider than a limb."""
        standing, radius = (self.clear > 0.5).view(np.uint8), min(round(LIMB_M * cells_per_m), 12)
        return standing & ~grow(shrink(standing, radius), radius + 1)


def tolerance(nearness: float) -> float:
    """By how much two nearnesses may differ and still be one surface."""
    return NEARNESS_NOISE + ROUGHNESS_M * nearness * nearness


def read_relief(grid: Grid, caution: float = 1.0) -> Relief:
    """With more `caution`, a thing must stand out further to be clear."""
    nearness = grid.nearness
    spread, smooth, trusted, clear, lying = np.empty((5, *grid.shape), np.float32)
    extremes = shrink(nearness, 1), grow(nearness, 1)
    HOST.run(_smoothness, grid.shape, nearness, *extremes, spread, smooth, trusted)
    along_columns = _surroundings(trusted)
    # A window is as far as its wall.
    bridged = cv2.copyTo(along_columns, (smooth <= 0.5).view(np.uint8), trusted.copy())
    around = cv2.transpose(_surroundings(cv2.transpose(bridged))), along_columns
    fall = cv2.Sobel(nearness, cv2.CV_32F, 0, 1, scale=grid.focal / 8)
    HOST.run(_clearance, grid.shape, nearness, *around, fall, smooth, caution, clear, lying)
    return Relief(spread, smooth, clear, lying, *_fill_holes(trusted, grid.focal))


def _smoothness(
    y: int,
    x: int,
    nearness: Array,
    lowest: Array,
    highest: Array,
    spread: Array,
    smooth: Array,
    trusted: Array,
) -> None:
    spread[y, x] = highest[y, x] - lowest[y, x]
    agreement = ramp(spread[y, x] / tolerance(highest[y, x]), BROKEN_SPREAD, SMOOTH_SPREAD)
    smooth[y, x] = agreement if lowest[y, x] > 0.0 else 0.0
    near = nearness[y, x]
    trusted[y, x] = near if smooth[y, x] > 0.5 else UNTRUSTED


@sequential
def _surroundings(nearness: Array) -> Array:
    """Shave the bumps off each column: a morphological opening, which leaves slopes and steps."""
    rows, columns = nearness.shape
    opened, farthest = np.empty_like(nearness), nearness[0].copy()
    for y in range(rows):
        for x in range(columns):
            opened[y, x] = farthest[x] = min(farthest[x], nearness[y, x])
    farthest[:] = UNTRUSTED
    for y in range(rows - 1, -1, -1):
        for x in range(columns):
            farthest[x] = min(farthest[x], nearness[y, x])
            opened[y, x] = max(opened[y, x], farthest[x])
    return opened


def _clearance(
    y: int,
    x: int,
    nearness: Array,
    along_rows: Array,
    along_columns: Array,
    fall: Array,
    smooth: Array,
    caution: float,
    clear: Array,
    lying: Array,
) -> None:
    near = nearness[y, x]
    stands_out = (near - min(along_rows[y, x], along_columns[y, x])) / tolerance(near)
    slope = fall[y, x] / max(near, 0.01)
    level = ramp(slope, 0.7 * LEVEL_SLOPE, LEVEL_SLOPE) if slope < STEP_SLOPE else 0.0
    stands_out = ramp(stands_out / caution, CLEAR_FROM, CLEAR_TO)
    clear[y, x], lying[y, x] = stands_out * (1.0 - level * smooth[y, x]), level * (1.0 - stands_out)


@sequential
def _fill_holes(nearness: Array, focal: float) -> tuple[Array, Array]:
    filled, shadow, columns = nearness.copy(), np.zeros_like(nearness), nearness.shape[1]
    for y, row in enumerate(filled):
        x = 0
        while x < columns:
            start = x
            while x < columns and row[x] == UNTRUSTED:
                x += 1
            if x > start:
                left, right = (row[start - 1], row[x]) if start > 0 and x < columns else (0.0, 0.0)
                width = SHADOW_BASELINE_M * focal * (right - left)
                for hole in range(start, x):
                    row[hole] = min(left, right)
                    shadow[y, hole] = ramp(width - real(hole - start), 0.0, SHADOW_FADE)
            x += 1
    return filled, shadow
