"""Judges which silhouettes are people."""

from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid
from segmentation.people.heads import (
    Spot,
    head_candidates,
    is_head,
    mended,
    skin_share,
    width_radii,
)
from segmentation.people.tracks import USUAL_AREA_M2, Sighting
from segmentation.regions import Regions

SMALLEST_CELLS = 25
PERSON_M2 = 0.02, 2.0  # from a head alone to two people in full
# What the network imagines in an empty room, it is seldom sure of all over.
SURE = 0.95
HALF_SEEN = 0.65  # enough, if it stands clear and has the shape
SURE_SHARE, LIKELY_SHARE = 0.6, 0.25
# Without the network, shape suggests a person if it is a bust or a close-up. Furniture can have
# that shape too, so it must also move, or be near and have a face's colour or width.
BUST_M2, CLOSE_UP = 0.07, 0.08
NEAR_M, FARTHEST_M = 1.5, 2.5
MOVING_SHARE = 0.015
SKIN_SHARE, FACE_RADII = 0.25, 3.5
# Stereo depth is blind in a strip at the side: this share of the width, or more for what is near.
SIDE, SIDE_M = 0.08, 0.12


class Signs(NamedTuple):
    """What speaks for a person in each cell, 0-1."""

    person: Array | None  # the network's word, if there is one
    clear: Array
    arrived: Array  # the room lacked it
    changed: Array
    before: Array  # the last frame's speaker


def sight(regions: Regions, grid: Grid, signs: Signs) -> list[Sighting]:
    nearness, new = regions.mean(grid.nearness), regions.mean(signs.arrived)
    sightings = []
    for label in (np.flatnonzero(regions.areas[1:] >= SMALLEST_CELLS) + 1).tolist():
        left, _, columns, _, area = regions.boxes[label].tolist()
        near, arrived = float(nearness[label]), float(new[label])
        scale = grid.focal * near or sqrt(area / USUAL_AREA_M2)
        if not PERSON_M2[0] < area / scale**2 < PERSON_M2[1]:
            likely = proven = False
        elif signs.person is not None:
            likely, proven = _by_network(regions.only([label]), signs.person, signs.clear, arrived)
            if not proven:  # it misses some people altogether
                shaped, moves, _ = _by_shape(regions, label, grid, signs.changed, near)
                half_seen = shaped and regions.mean(signs.person * signs.clear)[label] > HALF_SEEN
                likely, proven = likely or shaped, moves or half_seen
        elif arrived > 0.5:
            likely = proven = True
        else:
            likely, moves, human = _by_shape(regions, label, grid, signs.changed, near)
            proven = moves or (near > 1 / NEAR_M and human)
        at_side = min(left, grid.shape[1] - left - columns) < max(
            SIDE * grid.shape[1], SIDE_M * scale
        )
        entering = near > 1 / FARTHEST_M and at_side and arrived > 0.6
        x, y = regions.centres[label].tolist()
        depth_m = near and 1 / near
        sightings.append(Sighting(label, x, y, area, depth_m, scale, likely, proven, entering))
    if any(seen.depth_m and seen.likely for seen in sightings):
        return [seen for seen in sightings if seen.depth_m]  # the rest are the sensor's shadows
    return sightings


def _by_network(cells: Array, person: Array, clear: Array, arrived: float) -> tuple[bool, bool]:
    sure = cv2.mean((person > SURE).view(np.uint8), cells)[0]
    proven = sure > (LIKELY_SHARE if arrived > 0.4 else SURE_SHARE)
    return proven or (sure > LIKELY_SHARE and cv2.mean(clear, cells)[0] > 0.4), proven


def _by_shape(
    regions: Regions, label: int, grid: Grid, changed: Array, near: float
) -> tuple[bool, bool, bool]:
    """Whether it is a bust; and then whether it moves, and has a face's colour or width."""
    scale = grid.focal * near
    large = regions.areas[label] > min(BUST_M2 * scale**2, CLOSE_UP * grid.nearness.size)
    silhouette = regions.only([label])
    head = _head(silhouette, scale) if large and near > 1 / FARTHEST_M else None
    if head is None:
        return False, False, False
    moved = regions.mean(changed)
    moves = moved[label] > MOVING_SHARE + 4 * moved[0]  # a lamp or a knock changes the rest too
    human = skin_share(head, grid) > SKIN_SHARE or width_radii(head, silhouette) < FACE_RADII
    return True, moves, human


def _head(silhouette: Array, cells_per_m: float) -> Spot | None:
    for outline in (mended(silhouette), silhouette):  # mending may join a head to a held thing
        for head in head_candidates(outline, cells_per_m):
            if is_head(head, outline):
                return head
    return None
