"""What came with the speaker and the network has missed: a hand, a book, a sleeve.

It must lie before their trunk, be joined to them or come up from below, and have moved. So a desk
and a chair are never added, whatever their shape, and a book stays when it is held still.
"""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.background.comparison import Comparison, Model
from segmentation.depth.surfaces import Surfaces
from segmentation.grid import Grid
from segmentation.morphology import closed, dilate, erode, opened
from segmentation.regions import Regions, area, joined
from segmentation.tracking.people import People
from segmentation.tracking.tracker import ARM_M

BEHIND_TRUNK_M = 0.08
LARGEST_M2 = 0.3
PERSON_M2 = 0.1  # what is larger, and a person to the network, is someone else
# The share of a thing that has come in front of the room. What was in view from the start shows
# only its leading edge.
MOVED_SHARE, EDGE_SHARE, LEAST_EDGE_CELLS = 0.25, 0.01, 6
SAME_THING, SAME_DEPTH_M = 0.4, 0.04  # its overlap with the last frame's
# What comes this near may soon be too near to measure. An outstretched hand comes quickly.
TRUNK_NEAR_M, HAND_NEAR_M, OUTSTRETCHED_M = 0.33, 0.5, 0.2
LEAST_NEAR_CELLS, HOLE_CELLS = 20, 7
PUT_DOWN_S = 8.0  # still for this long and not in a hand, it is furniture


class Held:
    def __init__(self, shape: tuple[int, int]) -> None:
        self._held, self._speaker, self._resting = np.zeros((3, *shape), np.uint8)
        self._depth_m = np.zeros(shape, np.float32)  # of the last frame
        self._moved_s, self._is_too_near = 0.0, False

    def update(
        self, grid: Grid, surfaces: Surfaces | None, room: Comparison, model: Model, people: People
    ) -> Array:
        held = np.zeros(grid.shape, np.uint8)
        if surfaces and people.depth_m and people.shown.any():
            held = self._find(grid, surfaces, room, model, people)
            own = held | people.shown
            limit_m = min(HAND_NEAR_M, max(people.depth_m - OUTSTRETCHED_M, TRUNK_NEAR_M))
            is_near = area(own & surfaces.smooth & (grid.depth_m < limit_m)) > LEAST_NEAR_CELLS
            is_blind = area(erode((own if self._is_too_near else held) & ~surfaces.smooth, 4)) > 0
            self._is_too_near = is_near or is_blind
            held = self._without_put_down(grid, surfaces, held, people.shown)
        self._held, self._speaker, self._depth_m = held, held | people.shown, grid.depth_m
        return held

    def _find(
        self, grid: Grid, surfaces: Surfaces, room: Comparison, model: Model, people: People
    ) -> Array:
        in_front = grid.inverse_depth > 1 / (people.depth_m + BEHIND_TRUNK_M)
        cells = (surfaces.clear | room.nearer) & in_front
        # Beside a body, blurry depth has a halo that is nearer than the room and has its colour.
        moved = room.nearer & (room.unlike | (surfaces.smooth & surfaces.clear))
        blind = self._blind(grid, surfaces, room, model, people)
        if blind.any():  # its false readings spill over the room beside it
            cells, moved = (cells & ~room.alike) | blind, moved | blind
        things = Regions.of(opened(cells & ~dilate(people.shown, 1), 1))
        if len(things.areas) == 1:
            return np.zeros_like(cells)

        near = np.maximum(things.mean(grid.inverse_depth), 1 / people.depth_m)
        area_m2 = things.areas / (grid.focal * near) ** 2
        is_new = _has_moved(things, moved, room, model) & (area_m2 < LARGEST_M2) & room.is_calm
        # A hand that is lifted uncovers something else, further away.
        stayed = self._speaker & ~room.same & (grid.depth_m < self._depth_m + SAME_DEPTH_M)
        is_same = things.mean(stayed | self._held) > SAME_THING
        is_stranger = (things.mean(people.others) > 0.7) & (area_m2 > PERSON_M2)
        in_reach = dilate(people.shown, round(ARM_M * grid.focal / people.depth_m / 2))
        is_joined = things.touch(dilate(people.shown, 3)) | (things.rising & things.touch(in_reach))
        is_own = (is_same | is_new) & is_joined & ~is_stranger
        held: Array = dilate(things.cells(is_own), 2) & cells & ~people.shown
        if blind.any():
            gaps = closed(held | people.shown, 3) & ~(people.shown | room.level | room.alike)
            held |= gaps & (room.arrived | self._speaker)
        return held

    def _blind(
        self, grid: Grid, surfaces: Surfaces, room: Comparison, model: Model, people: People
    ) -> Array:
        """What is too near to measure shows only by its colour, and by the depth that it hides."""
        hides = model.inverse_depth > 0
        if self._is_too_near:
            hides = hides | self._speaker | dilate(self._held & room.is_calm, 4)
            differs = hides & ~(room.alike | room.level) & ((model.seen > 0) | self._speaker)
            blind = opened(closed(differs, 1), 1) & ~surfaces.smooth
            return joined(blind, self._held | (people.shown & ~surfaces.smooth))
        hole: Array = room.unlike & hides & (grid.inverse_depth == 0) & (surfaces.shadow == 0)
        if not (room.is_calm and erode(hole[-HOLE_CELLS:], HOLE_CELLS // 2).any()):
            return np.zeros_like(hole)
        risen = Regions.of(opened(hole & ~people.shown, HOLE_CELLS // 2))
        return risen.cells(risen.rising & ~risen.at_side)

    def _without_put_down(self, grid: Grid, surfaces: Surfaces, held: Array, body: Array) -> Array:
        moved = area(opened(held ^ self._resting, 1))
        if moved or not held.any():
            self._resting, self._moved_s = held, grid.time_s
        if grid.time_s - self._moved_s < PUT_DOWN_S:
            return held
        in_hand: Array = held & dilate(joined(surfaces.smooth & (held | body), body), 2)
        return in_hand


def _has_moved(things: Regions, moved: Array, room: Comparison, model: Model) -> Array:
    is_young, edge_share = things.mean(model.seen) < 0.9, things.mean(room.leading_edge)
    has_edge = (edge_share > EDGE_SHARE) & (edge_share * things.areas > LEAST_EDGE_CELLS)
    has_moved: Array = (is_young & has_edge) | (things.mean(moved) > MOVED_SHARE)
    return has_moved
