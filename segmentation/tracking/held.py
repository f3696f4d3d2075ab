"""What came with the speaker and the network has missed: a hand, a book, a sleeve.

It must be joined to them and have moved, unless it is a bare arm. So a desk and a chair are not
added, whatever their shape, and a book stays when it is held still.
"""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.depth.surfaces import Surfaces
from segmentation.morphology import closed, dilate, erode, opened
from segmentation.observation import Observation
from segmentation.regions import Regions, area, joined
from segmentation.tracking.furniture import SURE
from segmentation.tracking.in_hand import InHand
from segmentation.tracking.people import ARM_M, BUST_M2, TRUNK_M, People

LARGEST_M2, WIDEST = 0.3, 0.8  # the second is a fraction of the picture's width
# The fraction of a thing that has come in front of the room. What was in view from the start shows
# only its edges.
ARRIVED, EDGES, LEAST_EDGE_CELLS = 0.25, 0.01, 6
SAME_THING, SAME_DEPTH_M = 0.4, 0.04  # its overlap with the last frame's
BARE, ARM_RADIUS_M = 0.7, 0.06
BLIND_CELLS = 3  # half the width of a hole in depth that is more than a shadow
PUT_DOWN_S = 8.0  # still for this long and not in a hand, it is furniture
NEAREST_M, LEAST_NEAR_CELLS = 0.33, 20  # a hand that is nearer casts false readings around it
GROWTH_CELLS = 6  # of such a hand in a frame
HALF_SEEN = 0.15  # the network's probability
PALM_CELLS = 4  # half the width of a highlight, which has no hue
MEASURED = 0.4  # of a solid thing; hair has less


class Held:
    def __init__(self, shape: tuple[int, int]) -> None:
        self._in_hand = InHand(shape)
        self._resting = np.zeros(shape, np.uint8)
        self._depth_m = np.zeros(shape, np.float32)  # of the last frame
        self._moved_s = 0.0

    def find(self, seen: Observation, people: People, before: People) -> Array:
        held = np.zeros_like(people.shown)
        if people.shown.any() and seen.surfaces and people.depth_m:
            held = self._by_depth(seen, seen.surfaces, people, before)
        elif people.shown.any() and seen.detection:
            held = self._in_hand.find(seen, people.shown, before) | _half_seen(seen, people)
        self._depth_m = seen.grid.depth_m
        return self._without_put_down(seen, held, people.shown)

    def _by_depth(
        self, seen: Observation, surfaces: Surfaces, people: People, before: People
    ) -> Array:
        """What lies before the trunk and stands clear of the room."""
        grid, room, shown = seen.grid, seen.room, people.shown
        blind = _too_near(seen, surfaces, shown)
        in_front = grid.inverse_depth > 1 / (people.depth_m + TRUNK_M)
        cells = ((surfaces.clear | room.nearer) & in_front) | blind
        if area((shown | before.held) & (grid.inverse_depth > 1 / NEAREST_M)) > LEAST_NEAR_CELLS:
            grown = room.arrived & (dilate(before.own, GROWTH_CELLS) | room.is_calm)
            cells = blind = opened(closed(grown | (before.held & ~room.alike), 1), 1)
        things = Regions(opened(cells & ~dilate(shown, 1), 1))
        if len(things.areas) == 1:
            return np.zeros_like(cells)

        scale = grid.focal * np.maximum(things.mean(grid.inverse_depth), 1 / people.depth_m)
        area_m2 = things.areas / scale**2
        # Beside a body, blurry depth has a halo that is nearer than the room and has its colour.
        arrived = room.nearer & (room.unlike | (surfaces.smooth & surfaces.clear))
        is_new = (things.mean(arrived | blind) > ARRIVED) & room.is_calm
        is_new |= _has_moved_edges(seen, things) | _is_bare_arm(seen, things, people)
        is_new &= things.mean(surfaces.smooth | blind) > MEASURED
        # A hand that is lifted uncovers something else, further away.
        stayed = before.own & (grid.depth_m < self._depth_m + SAME_DEPTH_M)
        is_same = things.mean(before.held | (stayed & ~(room.known & room.level))) > SAME_THING
        is_stranger = (things.mean(people.others) > 0.7) & (area_m2 > BUST_M2 / 2)
        in_reach = dilate(shown, round(ARM_M * grid.focal / people.depth_m / 2))
        is_joined = things.touch(dilate(shown, 3)) | (things.rising & things.touch(in_reach))
        is_own = (is_same | (is_new & (area_m2 < LARGEST_M2))) & is_joined & ~is_stranger
        is_own &= things.columns < WIDEST * grid.shape[1]  # a tilt brings a desk up from below
        held: Array = dilate(things.cells(is_own), 2) & cells & ~shown
        return held

    def _without_put_down(self, seen: Observation, held: Array, body: Array) -> Array:
        if not held.any() or area(opened(held ^ self._resting, 1)):
            self._resting, self._moved_s = held, seen.grid.time_s
        if seen.grid.time_s - self._moved_s < PUT_DOWN_S:
            return held
        if seen.surfaces is None:  # it is in a hand, or would not have been found
            return held
        in_hand: Array = held & dilate(joined(seen.surfaces.smooth & (held | body), body), 2)
        return in_hand


def _half_seen(seen: Observation, people: People) -> Array:
    """A fast hand is a blur, in which RVM leaves holes. MediaPipe's doubt is more often a wall."""
    if seen.detection is None or seen.detection.guide is None:
        return np.zeros_like(people.shown)
    probability = seen.detection.probability
    is_unsure = (probability > HALF_SEEN) & (probability < SURE)
    if not (skin := opened(is_unsure & seen.grid.skin & ~seen.room.alike, 2)).any():
        return skin
    skin &= ~dilate(opened(people.others, 2), 4)
    return closed(joined(skin, dilate(people.shown, 1)), PALM_CELLS)


def _too_near(seen: Observation, surfaces: Surfaces, shown: Array) -> Array:
    """What is too near to measure shows only by its colour, and by the depth that it hides."""
    room = seen.room
    hole = room.unlike & (room.model.inverse_depth > 0) & (seen.grid.inverse_depth == 0)
    if not (hole := opened(hole & (surfaces.shadow == 0) & ~shown, BLIND_CELLS)).any():
        return hole
    holes = Regions(hole)
    return holes.cells(~holes.at_side)  # depth is always blind there


def _has_moved_edges(seen: Observation, things: Regions) -> Array:
    edges = things.mean(seen.room.moved & dilate(seen.room.nearer, 2))
    is_young = things.mean(seen.room.model.seen) < 0.9
    has_moved: Array = is_young & (edges > EDGES) & (edges * things.areas > LEAST_EDGE_CELLS)
    return has_moved


def _is_bare_arm(seen: Observation, things: Regions, people: People) -> Array:
    radius = round(ARM_RADIUS_M * seen.grid.focal / people.depth_m)
    is_thin = ~things.touch(erode(things.cells(things.areas > 0), radius))
    is_bare: Array = is_thin & (things.mean(seen.grid.skin) > BARE) & ~things.rising
    return is_bare & (not seen.scanned)
