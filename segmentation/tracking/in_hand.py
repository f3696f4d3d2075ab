"""Without depth, what is in the speaker's hand and the network has missed.

It must touch a hand, and have a sharp outline that has moved against the room. A chair moves with
the speaker too but touches no hand, and a shadow has no such outline.
"""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.morphology import closed, dilate, erode, opened
from segmentation.observation import Observation
from segmentation.person.heads import head_candidates
from segmentation.regions import Regions, area
from segmentation.tracking.people import People, cells_per_m

LEAST_CELLS, LARGEST_M2 = 50, 0.08
MOVED_OUTLINE = 0.5  # of its whole length
SAME_THING = 0.6  # its overlap with the last frame's
NECK_RADII = 2.5  # below the middle of the head
SPEED_CELLS_S = 300.0
GRIPPED_S = 0.12  # a hand may brush a chair that it has pushed
DARKEST_SHADOW, SHADOW_TINT = 0.35, 6.0


class InHand:
    def __init__(self, shape: tuple[int, int]) -> None:
        # In the last frame: what came from the speaker's side or from below, and what differed
        # from the room for another reason.
        self._brought: Array = np.zeros(shape, np.uint8)
        self._strange: Array = np.zeros(shape, np.uint8)
        self._gripped_s = 0.0

    def find(self, seen: Observation, shown: Array, before: People) -> Array:
        things = self._follow_brought(seen, 1 - dilate(shown, 1), before)
        if things.any():
            things = _gripped(seen, closed(things, 3), shown)
        self._gripped_s = self._gripped_s + seen.grid.elapsed_s if things.any() else 0.0
        held: Array = closed(things | shown, 1) & dilate(things, 2) & ~shown
        return held & (self._gripped_s > GRIPPED_S)

    def _follow_brought(self, seen: Observation, free: Array, before: People) -> Array:
        """A screen differs from the room before a hand comes near it, or does so all at once."""
        arrived = seen.room.arrived & seen.room.is_calm & free & ~before.others & ~_shadow(seen)
        arrived = closed(opened(arrived, 1), 1)
        source = before.own.copy()
        source[-1] = 1
        in_reach = dilate(source, round(SPEED_CELLS_S * seen.grid.elapsed_s)) & ~self._strange
        self._brought = _moved(seen, arrived, free, self._brought, in_reach)
        self._strange = arrived & ~in_reach & ~dilate(self._brought, 2)
        return self._brought


def _moved(seen: Observation, mask: Array, free: Array, last: Array, could_be_new: Array) -> Array:
    """The regions of `mask` that were found in the `last` frame, or whose outline has moved."""
    if area(mask) < LEAST_CELLS:
        return np.zeros_like(mask)
    regions, rim = Regions(mask), mask & ~erode(mask, 1)
    # Where a missed hand was learned as the room and has left, the outline is in the model alone.
    has_come = _contrast(seen.grid.color) > _contrast(seen.room.model.color)
    moved = regions.mean(rim & dilate(seen.room.moved & has_come & erode(free, 1), 2))
    is_new = (moved > MOVED_OUTLINE * regions.mean(rim)) & (regions.mean(could_be_new) > 0.9)
    is_same = regions.mean(dilate(last, 1)) > SAME_THING
    return regions.cells((is_new | is_same) & (regions.areas > LEAST_CELLS))


def _gripped(seen: Observation, mask: Array, shown: Array) -> Array:
    """The things that are held up: above the speaker's middle, and touched from below by skin
    that is not that of the head or the neck."""
    scale = cells_per_m(seen.grid, shown, 0)
    skin = opened(shown & seen.grid.skin, 1)
    for head in head_candidates(shown, scale):
        left, right = (max(round(head.x + side * 2 * head.radius), 0) for side in (-1, 1))
        skin[: max(round(head.y + NECK_RADII * head.radius), 0), left:right] = 0
    things, beside_skin = Regions(mask), dilate(skin, 4)
    middles = things.top + things.rows // 2
    is_held = (middles < shown.nonzero()[0].mean()) & (things.areas < LARGEST_M2 * scale**2)
    for n in np.flatnonzero(is_held):
        is_held[n] = (things.only(n) & beside_skin)[middles[n] :].any()
    return things.cells(is_held)


def _contrast(color: Array) -> Array:
    contrast: Array = np.sum([dilate(plane, 1) - erode(plane, 1) for plane in color], 0)
    return contrast


def _shadow(seen: Observation) -> Array:
    """The room's own hue, only darker."""
    color, room = seen.grid.color, seen.room.model.color
    gain = color[0] / (np.maximum(room[0], 0) + 1)
    tint = abs(color[1:] - gain * room[1:]).sum(0)
    is_shadow: Array = (gain > DARKEST_SHADOW) & (gain < 1) & (tint < SHADOW_TINT)
    return is_shadow
