"""Where depth can be trusted, and what stands clear of its surroundings."""

from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from gpu_kernels.maths import ramp, real
from segmentation.grid import Grid
from segmentation.morphology import closed, dilate, erode, opened

LEAST_MEASURED = 0.03  # with a smaller share of the cells, depth has dropped out
# Two readings of one surface differ by the matcher's noise, which is even in inverse depth, and by
# the surface's own shape.
MATCHER_NOISE, ROUGHNESS_M = 0.013, 0.013
SMOOTH_SPREAD = 2.5  # among a cell's neighbours, in tolerances
CLEAR_BY = 1.5  # in tolerances
LEVEL_SLOPE = 1.5  # metres back for each metre up the picture: a desk or a floor
LEVEL_CELLS = 2
UNTRUSTED = 1e3  # nearer than anything, so that it is never taken for the surroundings


class Surfaces(NamedTuple):
    spread: Array  # of inverse depth among a cell's neighbours, in tolerances; large at a hole
    smooth: Array  # 1: measured, and neither an edge nor a speckle
    clear: Array  # 1: nearer than what lies on both sides of it, and not a level surface
    lying: Array  # 1: a level surface
    shadow: Array  # 0-1: a hole just where something near hides the room from an imager


def tolerance[T: (float, Array)](inverse_depth: T) -> T:
    """By how much two inverse depths may differ and still be one surface."""
    return MATCHER_NOISE + ROUGHNESS_M * inverse_depth * inverse_depth


def has_moved(now: Grid, then: Grid) -> bool:
    """Whether a patch has come nearer or gone back, as a sleeve of the wall's colour may."""
    nearest = cv2.max(now.inverse_depth, then.inverse_depth)
    farthest = cv2.min(now.inverse_depth, then.inverse_depth)
    differs = (farthest > 0) & (nearest - farthest > SMOOTH_SPREAD * tolerance(nearest))
    return bool(erode(differs.view(np.uint8), 1).any())


def find_surfaces(grid: Grid, imagers_m: tuple[float, float]) -> Surfaces | None:
    """None if there is no depth to speak of."""
    near = grid.inverse_depth
    if cv2.countNonZero(near) < LEAST_MEASURED * near.size:
        return None
    spread, trusted = np.empty((2, *grid.shape), np.float32)
    smooth, clear, lying = np.empty((3, *grid.shape), np.uint8)
    _smoothness(near, erode(near, 1), dilate(near, 1), spread, smooth, trusted)
    along_columns = _surroundings(trusted)
    bridged = cv2.copyTo(trusted, smooth, along_columns.copy())  # a window is as far as its wall
    around = cv2.min(cv2.transpose(_surroundings(cv2.transpose(bridged))), along_columns)
    fall = cv2.Sobel(near, cv2.CV_32F, 0, 1, scale=grid.focal / 8)
    _clearance(near, around, fall, smooth, clear, lying)
    lying = opened(closed(lying, 1), LEVEL_CELLS)  # a shoulder is level too, but only in a line
    left, right = (grid.focal * max(side_m, 0.0) for side_m in (imagers_m[1], -imagers_m[0]))
    return Surfaces(spread, smooth, clear & ~lying, lying, _shadows(near, smooth, left, right))


@sequential
def _smoothness(
    near: Array, lowest: Array, highest: Array, spread: Array, smooth: Array, trusted: Array
) -> None:
    for y in range(near.shape[0]):
        for x in range(near.shape[1]):
            step = (highest[y, x] - lowest[y, x]) / tolerance(highest[y, x])
            step = step if lowest[y, x] > 0.0 else UNTRUSTED
            spread[y, x], smooth[y, x], own = step, step < SMOOTH_SPREAD, near[y, x]
            trusted[y, x] = own if step < SMOOTH_SPREAD else UNTRUSTED


@sequential
def _surroundings(near: Array) -> Array:
    """Shave the bumps off each column: a morphological opening, which leaves slopes and steps."""
    rows, columns = near.shape
    shaved, farthest = np.empty_like(near), np.empty_like(near[0])
    for upwards in range(2):
        for x in range(columns):
            farthest[x] = UNTRUSTED
        for step in range(rows):
            y = max(rows - 1 - step if upwards else step, 0)
            for x in range(columns):
                farthest[x] = min(farthest[x], near[y, x])
                shaved[y, x] = max(shaved[y, x], farthest[x]) if upwards else farthest[x]
    return shaved


@sequential
def _clearance(
    near: Array, around: Array, fall: Array, smooth: Array, clear: Array, lying: Array
) -> None:
    for y in range(near.shape[0]):
        for x in range(near.shape[1]):
            is_level = (smooth[y, x] > 0) & (fall[y, x] > LEVEL_SLOPE * near[y, x])
            stands_out = near[y, x] - around[y, x] > CLEAR_BY * tolerance(near[y, x])
            clear[y, x], lying[y, x] = stands_out, is_level


@sequential
def _shadows(near: Array, smooth: Array, left: float, right: float) -> Array:
    """A step in inverse depth casts a shadow `left` or `right` cells wide for each unit."""
    shadow = np.zeros_like(near)
    for y in range(near.shape[0]):
        last = -1
        for x in range(near.shape[1]):
            if smooth[y, x]:
                if 0 <= last < x - 1:
                    rise = near[y, x] - near[y, last]
                    width = rise * left if rise > 0.0 else -rise * right
                    for hole in range(last + 1, x):
                        from_far_end = real(hole - last if rise > 0.0 else x - hole)
                        shadow[y, hole] = ramp(width - from_far_end, -1.0, 0.5)
                last = x
    return shadow
