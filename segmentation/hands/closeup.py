"""A closer look at one hand, because a finger can be thinner than a cell of the grid."""

from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.hands.hand import ROW_M, Hand
from segmentation.hands.skin import AXES, LIFT

# What each cell around the hand is.
ROOM, HAND, BODY, HEAD = range(4)

HALF = 28  # of the patch's side, in samples ROW_M apart: from the palm to well past the fingertips
HALF_SPAN = 16  # of spread fingers; further to the side is the upper arm
OFFSETS = np.add.outer(1j * np.arange(-HALF, HALF + 1), np.arange(-HALF, HALF + 1))
REACH = np.abs(OFFSETS)
LONGEST_HAND = 0.19 / ROW_M  # from the palm's centre, which may be taken for the wrist
# Differences from the palm's colour, in which 1 is as far as the same hand's fingers can be.
LIKENESS = AXES / np.array([[0.8], [0.25], [0.15]])
# Outside the silhouette, a finger is much more like the palm than nine tenths of the room are.
ROOM_SHARE, SURER = 0.1, 0.55
LEVEL_M = 0.08  # or else it is this close to the palm in depth


class Palm(NamedTuple):
    """A hand as the grid shows it."""

    centre: complex
    radius: float
    ahead: complex  # roughly the way that the arm runs
    distance_m: float
    cell_m: float
    measured: bool  # the distance is not a guess


def look_closely(
    color: Array, depth_m: Array, zones: Array, palm: Palm, head: complex
) -> Hand | None:
    """`color` is the frame, and the other two are on the grid."""
    step = ROW_M / palm.cell_m
    radius = palm.radius / step
    zone, depths_m = (
        _patch(plane, zones.shape, palm.centre, step, cv2.INTER_NEAREST)
        for plane in (zones, depth_m)
    )
    level = (zone == ROOM) & (np.abs(depths_m - palm.distance_m) < LEVEL_M)
    if np.count_nonzero(level) < ROOM_SHARE * level.size:  # more would be a wall that it touches
        zone[level] = HAND
    rgb = _patch(color, zones.shape, palm.centre, step, cv2.INTER_LINEAR)
    shape = _shape(rgb, zone, max(0.7 * radius, 1.1) > REACH)
    points, reach = OFFSETS[shape], REACH[shape]
    fore = ((points / palm.ahead).real > 0) & (reach < LONGEST_HAND)
    if not fore.any():
        return None
    points, reach = points[fore], reach[fore]
    furthest = points[reach.argmax()]
    tip = points[np.abs(points - furthest) < 2].mean()
    top = int(points[0].imag)
    widths = shape[HALF + top :, HALF - HALF_SPAN : HALF + HALF_SPAN + 1].sum(1)
    return Hand(
        tip=complex(palm.centre + step * tip / abs(tip) * (abs(furthest) + 0.5)),
        palm=palm.centre,
        head=head,
        distance_m=palm.distance_m,
        cell_m=palm.cell_m,
        fingers_m2=np.count_nonzero(reach > 1.3 * radius) * ROW_M**2,
        top=palm.centre.imag + step * top,
        widths_m=widths * ROW_M,
    )


def _shape(rgb: Array, zone: Array, core: Array) -> Array:
    """The samples that have the palm's colour and are joined to it."""
    tones = cv2.transform(cv2.log(rgb + np.float32(LIFT)), LIKENESS)
    own = cv2.mean(tones, core.view(np.uint8))
    differences: Array = cv2.absdiff(tones, np.array(own))
    unlike = cv2.sqrt(cv2.transform(differences * differences, np.ones((1, 3))))
    strict = 1.0
    if len(room := unlike[zone == ROOM]):
        rank = int(ROOM_SHARE * len(room))
        strict = min(SURER * np.partition(room, rank)[rank], 1.0)
    alike = (unlike < strict) & (zone != HEAD) | (unlike < 1) & (zone == HAND) | core
    labels = cv2.connectedComponents(alike.view(np.uint8))[1]
    joined: Array = labels == labels[HALF, HALF]
    return joined


def _patch(image: Array, cells: tuple[int, ...], centre: complex, step: float, how: int) -> Array:
    """`image` covers the whole frame, at any resolution. Beyond the frame it is 0."""
    across, down = image.shape[1] / cells[1], image.shape[0] / cells[0]
    corner = centre + (0.5 - HALF * step) * (1 + 1j)
    to_image = np.array(
        [[step * across, 0, corner.real * across - 0.5], [0, step * down, corner.imag * down - 0.5]]
    )
    return cv2.warpAffine(image, to_image, REACH.shape, flags=how | cv2.WARP_INVERSE_MAP)
