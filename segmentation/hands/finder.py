"""Skin regions inside the speaker's silhouette, other than the head, and the hand on each.

Points are complex numbers, as in `Hand`.
"""

from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.hands.hand import Hand
from segmentation.hands.limbs import steps_from_chest
from segmentation.hands.skin import Skin
from segmentation.matte import Head, Matte

HEAD_RADIUS_M = 0.085  # gives the scale where there is no depth
CHEST_BELOW_HEAD_M = 0.27
IN_FRONT_OF_FACE_M = 0.15  # anything nearer than the head by this much is not the head
SMALLEST_HAND_M2 = 0.0025
PALM_RADII_M = 0.018, 0.085  # thinner is a strap or a lock of hair, thicker is clothing
LONGEST_HAND = 4.2  # from the palm's centre to the fingertip, in palm radii
TRUNK_M = 0.22  # no arm is this wide
MOST_HANDS = 2
RING = np.exp(2j * np.pi * np.arange(16) / 16)
NEIGHBOURS = np.ones((3, 3), np.uint8)


class _Body(NamedTuple):
    """The part of the grid that holds the speaker."""

    corner: complex  # on the whole grid
    mask: Array
    depth_m: Array
    head: complex
    head_radius: float
    head_distance_m: float


class HandFinder:
    def __init__(self) -> None:
        self._skin = Skin()

    def find(self, matte: Matte, step_s: float) -> list[Hand]:
        """The largest first. Skin and scale are those of the speaker followed longest."""
        left, top, width, height = cv2.boundingRect(matte.speaker)
        if not (width and matte.heads):
            return []
        part = slice(top, top + height), slice(left, left + width)
        body = _body(matte, part, matte.heads[0])
        face = _ellipse(body, body.head_radius * 0.35j, 0.6, 0.7) & body.mask
        skin = self._skin.find(matte.grid.color[:, part[0], part[1]], face > 0, step_s)
        rest = _without_head(body.mask, body)
        for head in matte.heads[1:]:
            rest = _without_head(rest, _body(matte, part, head))
        metre = matte.grid.focal / body.head_distance_m
        limbs = _without_trunk(cv2.bitwise_and(skin, rest), round(TRUNK_M * metre / 2))
        count, labels, stats, _ = cv2.connectedComponentsWithStats(limbs)
        areas = stats[:, cv2.CC_STAT_AREA].tolist()
        large = [i for i in range(1, count) if areas[i] > SMALLEST_HAND_M2 * metre**2]
        if not large:
            return []
        chest = body.head + 1j * max(CHEST_BELOW_HEAD_M * metre, 2.8 * body.head_radius)
        row, column = min(max(round(chest.imag), 0), height - 1), round(chest.real)
        steps = steps_from_chest(rest, body.depth_m, row, min(max(column, 0), width - 1))
        large.sort(key=lambda i: -areas[i])
        hands = (_hand(body, matte, labels, i, stats[i], steps) for i in large[: 2 * MOST_HANDS])
        return [hand for hand in hands if hand][:MOST_HANDS]


def _body(matte: Matte, part: tuple[slice, slice], head: Head) -> _Body:
    rows, columns = matte.speaker.shape
    corner = complex(part[1].start, part[0].start)
    centre = complex(head.x * columns - 0.5, head.y * rows - 0.5) - corner
    radius = max(head.radius * rows, 1.0)
    distance_m = head.depth_m or matte.grid.focal * HEAD_RADIUS_M / radius
    depth_m = np.ascontiguousarray(matte.grid.depth_m[part])
    return _Body(
        corner, np.ascontiguousarray(matte.speaker[part]), depth_m, centre, radius, distance_m
    )


def _ellipse(body: _Body, shift: complex, across: float, down: float) -> Array:
    """A mask around the head. Its half-axes are in head radii."""
    centre, mask = body.head + shift, np.zeros_like(body.mask)
    axes = 2 * across * body.head_radius, 2 * down * body.head_radius
    return cv2.ellipse(mask, ((centre.real, centre.imag), axes, 0), 1, -1)


def _without_head(mask: Array, body: _Body) -> Array:
    """The ears and the neck go with it, but not a hand in front of it."""
    head = _ellipse(body, body.head_radius * 0.5j, 1.3, 2.1)
    in_front = cv2.inRange(body.depth_m, 0.01, body.head_distance_m - IN_FRONT_OF_FACE_M)
    return cv2.subtract(mask, cv2.subtract(head, in_front))


def _without_trunk(skin: Array, half_width: int) -> Array:
    """Clothes may be the colour of skin. Their sleeves then still end in hands."""
    square = np.ones((2 * half_width + 1,) * 2, np.uint8)
    core = cv2.erode(skin, square, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    return cv2.subtract(skin, cv2.dilate(core, square)) if core.any() else skin


def _hand(
    body: _Body, matte: Matte, labels: Array, label: int, stats: Array, steps: Array
) -> Hand | None:
    left, top, width, height = stats[:4].tolist()
    box = slice(max(top - 1, 0), top + height + 1), slice(max(left - 1, 0), left + width + 1)
    # Cells on the outline are part room, and so not quite the colour of skin.
    region = cv2.dilate((labels[box] == label).view(np.uint8), NEIGHBOURS) & body.mask[box]
    framed = cv2.copyMakeBorder(region, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    inside = region > 0
    radii = cv2.distanceTransform(framed, cv2.DIST_L2, 5)[1:-1, 1:-1][inside] - 0.5
    rows, columns = np.nonzero(inside)
    cells, along = columns + box[1].start + 1j * (rows + box[0].start), steps[box][inside]
    if not along.any():
        return None

    # The palm is the thickest place near the far end.
    end = cells[along.argmax()]
    near_end = radii * (np.abs(cells - end) <= LONGEST_HAND * radii + 1)
    radius = float(near_end.max())
    core = near_end >= 0.85 * radius
    palm = complex(cells[core].mean())
    offsets = cells - palm
    reach = np.abs(offsets)
    ahead = (along >= along[core].mean()) & (reach <= LONGEST_HAND * radius + 2)
    furthest = reach * ahead
    best = offsets[furthest.argmax()]
    tip = complex(
        offsets[(furthest > furthest.max() - 1) & (np.abs(offsets - best) < radius)].mean()
    )
    if not tip:
        return None
    tip = palm + tip / abs(tip) * (furthest.max() + 0.5)

    depths_m = np.sort(body.depth_m[box][inside][core])
    distance_m = float(depths_m[len(depths_m) // 2]) or body.head_distance_m
    cell_m = distance_m / matte.grid.focal
    if not PALM_RADII_M[0] < radius * cell_m < PALM_RADII_M[1]:
        return None
    in_front = distance_m < body.head_distance_m - IN_FRONT_OF_FACE_M
    if not in_front and (_is_on_body(body, palm, radius) or _grows_from_head(body, palm, tip)):
        return None
    return Hand(
        tip=tip + body.corner,
        palm=palm + body.corner,
        head=body.head + body.corner,
        cells=cells + body.corner,
        distance_m=distance_m,
        cell_m=cell_m,
        fingers_m2=np.count_nonzero(furthest > 1.3 * radius) * cell_m**2,
        top=round((cells[ahead][0] + body.corner).imag),
    )


def _is_on_body(body: _Body, palm: complex, radius: float) -> bool:
    """A patch of hair or clothing has the speaker around it, where a hand has the room."""
    ring = palm + (1.6 * radius + 1) * RING
    rows, columns = np.rint(ring.imag).astype(int), np.rint(ring.real).astype(int)
    height, width = body.mask.shape
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    covered = np.zeros(len(ring), bool)
    covered[inside] = body.mask[rows[inside], columns[inside]]
    # A wrist is narrow, so the room shows on two opposite sides.
    return bool(covered.reshape(2, -1).any(0).all())


def _grows_from_head(body: _Body, palm: complex, tip: complex) -> bool:
    """A lock of hair has the head where a hand has its forearm."""
    head = (body.head - palm) / (palm - tip) * abs(palm - tip) / body.head_radius
    return abs(head - min(max(head.real, 0), 2)) < 1.6
