"""Finds heads: below the peaks of a silhouette, as Darrell et al. (1998) do."""

from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from segmentation.grid import Grid
from segmentation.morphology import dilate, erode
from segmentation.skin import skin_hue

# A disc this big fits into a head, and not into a hand.
CORE_RADIUS_M = 0.055
HEAD_RADIUS_M = 0.085
WIDEST_RADII = 5.0  # hair and all
SHOULDERS = 1.2  # times as wide as the head, at least
ROUNDED = 0.8  # the crown is narrower than this fraction of it
TRUNK_RADII = 4.0
FACE_SKIN = 0.2  # of a head that has a face
APART_M = 0.25  # two heads are never closer


class Spot(NamedTuple):
    """A head, in cells."""

    x: float
    y: float
    radius: float


def mended(silhouette: Array) -> Array:
    """With the holes that hair leaves in depth closed, and its rim given back."""
    return erode(dilate(silhouette, 3), 2)


def head_candidates(silhouette: Array, cells_per_m: float) -> list[Spot]:
    """The highest first."""
    core = max(round(CORE_RADIUS_M * cells_per_m * 0.85), 1)
    solid = erode(silhouette, core)
    radius = HEAD_RADIUS_M * cells_per_m
    peaks = _peaks(solid, max(round(APART_M * cells_per_m), 1), max(round(radius), 1)).tolist()
    return sorted((Spot(x, top - core + 1.3 * radius, radius) for x, top in peaks), key=_height)


def find_head(silhouette: Array, cells_per_m: float) -> Spot | None:
    """The highest that has a head's shape."""
    for outline in (mended(silhouette), silhouette):  # mending may join a head to a held thing
        for head in head_candidates(outline, cells_per_m):
            if is_head(head, outline):
                return head
    return None


def is_head(head: Spot, silhouette: Array) -> bool:
    """Whether it is as wide as a head, on top of a trunk, and rounded or above shoulders."""
    (row, column), width = _cell(head, silhouette), _width_at(head, silhouette)
    below = silhouette[row : row + int(TRUNK_RADII * head.radius) + 1]
    if not head.radius < width < WIDEST_RADII * head.radius or below[:, column].mean() < 0.7:
        return False
    crown = silhouette[silhouette[:, column].argmax()]
    return bool(_width(crown, column) < ROUNDED * width or below.sum(1).max() > SHOULDERS * width)


def _width_at(head: Spot, silhouette: Array) -> int:
    row, column = _cell(head, silhouette)
    return _width(silhouette[row], column)


def _cell(head: Spot, plane: Array) -> tuple[int, int]:
    rows, columns = plane.shape
    return min(max(int(head.y), 0), rows - 1), min(max(int(head.x), 0), columns - 1)


def _width(row: Array, column: int) -> int:
    gaps = np.flatnonzero(np.concatenate([[0], row, [0]]) == 0)
    after = max(int(np.searchsorted(gaps, column + 1)), 1)
    return int(gaps[after] - gaps[after - 1])


def toward_skin(head: Spot, grid: Grid) -> Spot:
    """A hat, or hair blown aside, shifts the peak sideways; the face is still where the skin is."""
    skin, left = _skin(head, grid)
    if not (by_column := skin.sum(0)).any():
        return head
    centre = left + 0.5 + by_column @ np.arange(len(by_column)) / by_column.sum()
    return head._replace(x=head.x + float((centre - head.x) * min(2 * skin.mean(), 0.5)))


def skin_fraction(head: Spot, grid: Grid) -> float:
    return float(_skin(head, grid)[0].sum() / (2 * head.radius) ** 2)


def _skin(head: Spot, grid: Grid) -> tuple[Array, int]:
    """Of the square around the head, with that square's first column."""
    top, left = max(int(head.y - head.radius), 0), max(int(head.x - head.radius), 0)
    bottom, right = max(int(head.y + head.radius), 0), max(int(head.x + head.radius) + 1, 0)
    square = grid.color[:, top:bottom, left:right]
    # Under a coloured lamp, skin has its hue only once the room's average tint is taken out.
    return skin_hue(square) | skin_hue(square - grid.tint * square[0]), left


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
