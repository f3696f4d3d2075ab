"""Skin regions inside the speaker's silhouette, other than the head, and the hand on each.

Points are complex numbers, as in `Hand`.
"""

from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.hands import closeup
from segmentation.hands.closeup import Palm
from segmentation.hands.hand import Hand
from segmentation.hands.limbs import steps_from_chest
from segmentation.hands.skin import Skin
from segmentation.matte import Head, Matte
from segmentation.person.heads import HEAD_RADIUS_M

CHEST_BELOW_HEAD_M = 0.27
IN_FRONT_OF_FACE_M = 0.15  # anything nearer than the head by this much is not the head
TRUNK_M = 0.22  # no arm is this wide
SMALLEST_HAND_M2 = 0.0015
PALM_RADII_M = 0.015, 0.085  # thinner is a strap or a lock of hair, thicker is clothing
USUAL_PALM_M = 0.05  # in radius, with the cells of its outline
FILLED = 0.85  # of a head's circle, by the silhouette; a hand or an elbow fills less
LONGEST_HAND = 4.2  # from the palm's centre to the fingertip, in palm radii
MOST_HANDS = 2
RING = np.exp(2j * np.pi * np.arange(16) / 16).tolist()
NEIGHBOURS = np.ones((3, 3), np.uint8)

Box = tuple[slice, slice]


class _Head(NamedTuple):
    centre: complex
    radius: float
    distance_m: float


class HandFinder:
    def __init__(self) -> None:
        self._skin = Skin()

    def find(self, color: Array, matte: Matte, step_s: float) -> list[Hand]:
        """The largest first. Skin and scale are those of the speaker followed longest."""
        left, top, width, height = cv2.boundingRect(matte.speaker)
        if not (width and matte.heads):
            return []
        box, corner = (slice(top, top + height), slice(left, left + width)), complex(left, top)
        heads = [_on_grid(head, matte) for head in true_heads(matte)]
        head, metre = heads[0], matte.grid.focal / heads[0].distance_m
        face = _ellipse(matte, head, 0.35, 0.6, 0.7)[box] & matte.speaker[box]
        skin = self._skin.find(matte.grid.color[:, box[0], box[1]], face > 0, step_s)
        body = _without_heads(matte, heads)
        limbs = _without_trunk(cv2.bitwise_and(skin, body[box]), round(TRUNK_M * metre / 2))
        count, labels, stats, _ = cv2.connectedComponentsWithStats(limbs)
        areas = stats[:, cv2.CC_STAT_AREA].tolist()
        large = [i for i in range(1, count) if areas[i] > SMALLEST_HAND_M2 * metre**2]
        if not large:
            return []

        chest = head.centre + 1j * max(CHEST_BELOW_HEAD_M * metre, 2.8 * head.radius) - corner
        row, column = round(chest.imag), round(chest.real)
        start = min(max(row, 0), height - 1), min(max(column, 0), width - 1)
        steps = steps_from_chest(body[box].copy(), matte.grid.depth_m[box].copy(), *start)
        hands: list[Hand] = []
        for label in sorted(large, key=lambda i: -areas[i])[: 2 * MOST_HANDS]:
            x, y, columns, rows = stats[label, :4].tolist()
            part = slice(max(y - 1, 0), y + rows + 1), slice(max(x - 1, 0), x + columns + 1)
            # Cells on the outline are part room, and so not quite the colour of skin.
            region = cv2.dilate((labels[part] == label).view(np.uint8), NEIGHBOURS)
            region = cv2.bitwise_and(region, body[box][part])
            origin = corner + complex(part[1].start, part[0].start)
            palm = _palm(matte, head, region, steps[part], origin)
            if palm and _is_hand(palm, head, matte.speaker) and len(hands) < MOST_HANDS:
                zones: Array = matte.speaker * np.uint8(closeup.HEAD)
                zones[body > 0] = closeup.BODY
                zones[box][part][region > 0] = closeup.HAND
                hand = closeup.look_closely(color, matte.grid.depth_m, zones, palm, head.centre)
                hands += [hand] if hand else []
        return hands


def true_heads(matte: Matte) -> tuple[Head, ...]:
    """A raised arm can pass for a second person, but it is thinner than a head."""

    def is_filled(head: Head) -> bool:
        circle = _ellipse(matte, _on_grid(head, matte), 0, 0.9, 0.9)
        return cv2.mean(matte.speaker, circle)[0] > FILLED

    return (*matte.heads[:1], *filter(is_filled, matte.heads[1:]))


def _on_grid(head: Head, matte: Matte) -> _Head:
    rows, columns = matte.speaker.shape
    centre, radius = (
        complex(head.x * columns - 0.5, head.y * rows - 0.5),
        max(head.radius * rows, 1),
    )
    return _Head(centre, radius, head.depth_m or matte.grid.focal * HEAD_RADIUS_M / radius)


def _ellipse(matte: Matte, head: _Head, lower: float, across: float, down: float) -> Array:
    """A mask around the head. Its shift and half-axes are in head radii."""
    centre = head.centre.real, head.centre.imag + lower * head.radius
    axes = 2 * across * head.radius, 2 * down * head.radius
    return cv2.ellipse(np.zeros_like(matte.speaker), (centre, axes, 0), 1, -1)


def _without_heads(matte: Matte, heads: list[_Head]) -> Array:
    """The ears and the neck go with a head, but not a hand in front of it."""
    body = matte.speaker
    for head in heads:
        in_front = cv2.inRange(matte.grid.depth_m, 0.01, head.distance_m - IN_FRONT_OF_FACE_M)
        body = cv2.subtract(body, cv2.subtract(_ellipse(matte, head, 0.5, 1.3, 2.1), in_front))
    return body


def _without_trunk(skin: Array, half_width: int) -> Array:
    """Clothes may be the colour of skin. Their sleeves then still end in hands."""
    square = np.ones((2 * half_width + 1,) * 2, np.uint8)
    core = cv2.erode(skin, square, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    return cv2.subtract(skin, cv2.dilate(core, square)) if core.any() else skin


def _palm(matte: Matte, head: _Head, region: Array, steps: Array, origin: complex) -> Palm | None:
    """The thickest place near the region's far end."""
    framed = cv2.copyMakeBorder(region, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    rows, columns = np.nonzero(region)
    radii = cv2.distanceTransform(framed, cv2.DIST_L2, 5)[1:, 1:][rows, columns] - 0.5
    cells, along = columns + 1j * rows + origin, steps[rows, columns]
    if not along.any():  # the arm is hidden or lost
        along = np.abs(cells - head.centre)
    near_end = radii * (np.abs(cells - cells[along.argmax()]) <= LONGEST_HAND * radii + 1)
    radius = float(near_end.max())
    core = cells[near_end >= 0.85 * radius]
    centre = complex(core.mean())
    around = np.abs(cells - centre) < 3 * radius + 1
    along = along[around]
    ahead = complex((cells[around] - centre) @ (along * len(along) - along.sum()))
    if not ahead:
        return None
    depths_m = np.sort(matte.grid.depth_m[core.imag.astype(int), core.real.astype(int)])
    # A palm that looks too large is nearer than the head.
    guess_m = min(head.distance_m, USUAL_PALM_M * matte.grid.focal / radius)
    measured_m = float(depths_m[len(depths_m) // 2])
    distance_m = measured_m or guess_m
    cell_m = distance_m / matte.grid.focal
    return Palm(centre, radius, ahead / abs(ahead), distance_m, cell_m, measured_m > 0)


def _is_hand(palm: Palm, head: _Head, speaker: Array) -> bool:
    if not PALM_RADII_M[0] < palm.radius * palm.cell_m < PALM_RADII_M[1]:
        return False
    if palm.measured and palm.distance_m < head.distance_m - IN_FRONT_OF_FACE_M:
        return True
    # A lock of hair has the head where a hand has its forearm.
    behind = (palm.centre - head.centre) / palm.ahead / head.radius
    if abs(behind - min(max(behind.real, 0), 2)) < 1.6:
        return False
    # A hand has the room on two opposite sides, unlike a patch of hair or clothing.
    room = [not _at(speaker, palm.centre + (1.6 * palm.radius + 1) * way) for way in RING]
    return any(room[i] and room[i - len(RING) // 2] for i in range(len(RING)))


def _at(mask: Array, point: complex) -> bool:
    row, column = round(point.imag), round(point.real)
    return 0 <= row < mask.shape[0] and 0 <= column < mask.shape[1] and bool(mask[row, column])
