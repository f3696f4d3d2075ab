"""Finds heads: below the peaks of a silhouette, as Darrell et al. (1998) do."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from segmentation.grid import Grid
from segmentation.morphology import shrink

# A disc this big fits into a head, and not into a hand.
CORE_RADIUS_M = 0.055
HEAD_RADIUS_M = 0.085
WIDEST_RADII = 5.0  # hair and all
SHOULDERS = 1.2  # times as wide as the head, at least
HAIR_RADII = 2.0
APART_M = 0.25  # two heads are never closer


class Spot(NamedTuple):
    """A head, in cells."""

    x: float
    y: float
    radius: float


def head_candidates(silhouette: Array, cells_per_m: float) -> list[Spot]:
    """The highest first."""
    core = max(round(CORE_RADIUS_M * cells_per_m * 0.85), 1)
    solid = shrink(silhouette, core)
    radius = HEAD_RADIUS_M * cells_per_m
    peaks = _peaks(solid, max(round(APART_M * cells_per_m), 1), max(round(radius), 1))
    return sorted((Spot(x, top - core + 1.3 * radius, radius) for x, top in peaks), key=_height)


def has_shoulders(head: Spot, silhouette: Array) -> bool:
    """Whether it is as wide as a head, with something wider below it."""
    rows, columns = silhouette.shape
    row, column = min(max(int(head.y), 0), rows - 1), min(max(int(head.x), 0), columns - 1)
    gaps = np.flatnonzero(np.concatenate([[0], silhouette[row], [0]]) == 0)
    after = max(int(np.searchsorted(gaps, column + 1)), 1)
    width = gaps[after] - gaps[after - 1]
    below = silhouette[row + int(head.radius) : row + int(5 * head.radius)]
    widest = below.sum(1).max(initial=0)
    return bool(head.radius < width < WIDEST_RADII * head.radius and widest > SHOULDERS * width)


def hair_around(heads: Iterable[Spot], shape: tuple[int, int]) -> Array:
    """0-255: where there may be hair."""
    hair = np.zeros(shape, np.uint8)
    for x, y, radius in heads:
        cv2.circle(hair, (round(x), round(y)), round(HAIR_RADII * radius), 255, -1)
    return cv2.blur(hair, (7, 7))


def toward_skin(head: Spot, grid: Grid) -> Spot:
    """A hat, or hair blown aside, shifts the peak; the face is still where the skin is."""
    x, y = _skin_centre(grid.color, head.x, head.y, head.radius)
    return Spot(float(x + head.x) / 2, float(y + head.y) / 2, head.radius)


@sequential
def _skin_centre(color: Array, head_x: float, head_y: float, radius: float) -> tuple[float, float]:
    """Skin of every tone has much the same hue."""
    count = radius * radius / 4.0
    sum_x, sum_y = count * head_x, count * head_y
    rows, columns = color.shape[1:]
    for y in range(max(int(head_y - radius), 0), min(int(head_y + 1.5 * radius), rows)):
        for x in range(max(int(head_x - radius), 0), min(int(head_x + radius) + 1, columns)):
            blue, red = color[1, y, x], color[2, y, x]
            if red > 0.05 * color[0, y, x] + 1.0 and -1.3 * red < blue < -0.2 * red:
                count, sum_x, sum_y = count + 1.0, sum_x + x + 0.5, sum_y + y + 0.5
    return sum_x / count, sum_y / count


def _height(spot: Spot) -> float:
    return spot.y


@sequential
def _peaks(solid: Array, apart: int, depth: int) -> Array:
    """Rows of (x, top): the middle of each part that tops all within `apart` of it by `depth`."""
    rows, columns = solid.shape
    tops = np.full(columns, rows)
    for y in range(rows - 1, -1, -1):
        for x in range(columns):
            tops[x] = y if solid[y, x] else tops[x]
    peaks, count, x = np.empty((columns, 2), np.float32), 0, 0
    while x < columns:
        if tops[x] < rows and tops[x] == tops[max(x - apart, 0) : x + apart + 1].min():
            left = right = x
            while left > 0 and tops[left - 1] < min(tops[x] + depth, rows):
                left -= 1
            while right < columns - 1 and tops[right + 1] < min(tops[x] + depth, rows):
                right += 1
            peaks[count, 0], peaks[count, 1] = (left + right + 1) / 2, tops[x]
            count += 1
            x = max(right, x + apart)
        x += 1
    return peaks[:count]
