"""Decides who is shown, from one frame to the next."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.background.comparison import Comparison
from segmentation.depth.surfaces import Surfaces
from segmentation.grid import Grid
from segmentation.morphology import dilate
from segmentation.regions import Regions, area
from segmentation.skin import skin_hue
from segmentation.tracking.bystanders import Bystanders
from segmentation.tracking.distance import Distance
from segmentation.tracking.furniture import Furniture
from segmentation.tracking.occlusion import Occlusion
from segmentation.tracking.people import People, cells_per_m

SMALLEST_CELLS = 40  # of a person
SAME_BODY = 0.3  # its overlap with the last frame's
# Without depth, someone smaller than this beside the speaker is behind them. Once shown, they
# have more leeway, and once hidden, less.
BESIDE_AREA, STILL_BESIDE_AREA, JOINING_AREA = 0.4, 0.25, 0.55
ARM_M, LIMB_AREA, LIMB_SKIN = 0.9, 0.6, 0.3  # the area is against the speaker's
FRAGMENT_M = 0.15  # a hand whose sleeve the network has missed is this close to the rest
MEASURED_SHARE, MEASURED_BESIDE_AREA = 0.1, 0.15
STAND_IN_S = 6.0  # after the speaker has left, someone further back must stay this long
DROPOUT_S = 1.0  # without depth for this long, the speaker's distance is no longer known
NEAREST_M = 0.38  # a speaker who is nearer has false readings all over
CLICK_RADIUS_CELLS = 3


class Testimony(NamedTuple):
    """What is known of the mask of people, beside its shape."""

    confirm: Callable[[list[tuple[Array, bool]]], list[bool]]  # which bodies are someone
    is_rough: bool  # it is not the matting network's
    has_stranger: bool  # a face has been seen among those hidden, so skin need not be a hand


class Tracker:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.people = People.nobody(shape)
        self._distance, self._is_chosen = Distance(), False
        self._bystanders, self._furniture = Bystanders(), Furniture(shape)
        self._occlusion = Occlusion()
        self._stood_in_s = self._measured_s = 0.0

    def choose(self, person: Array, grid: Grid, x: float, y: float) -> None:
        """Show only the person at this point, 0-1 each way; on the room, choose automatically."""
        spot = np.zeros_like(person)
        cv2.circle(
            spot, (int(x * grid.shape[1]), int(y * grid.shape[0])), CLICK_RADIUS_CELLS, 1, -1
        )
        was_shown = (spot & self.people.shown).any()
        bodies = Regions.of(person & (self.people.shown if was_shown else ~self.people.shown))
        chosen = bodies.cells(bodies.touch(spot))
        near = chosen & (grid.inverse_depth > 0)
        self._distance.depth_m = float(np.median(grid.depth_m[near > 0])) if near.any() else 0.0
        self.people = People(chosen, person & ~chosen, self._distance.depth_m)
        self._is_chosen = bool(chosen.any())

    def update(
        self,
        grid: Grid,
        surfaces: Surfaces | None,
        room: Comparison,
        person: Array,
        testimony: Testimony,
        reach_m: float | None,
    ) -> People:
        """`person` is where there seem to be people."""
        distance, before, is_rough = self._distance, self.people, testimony.is_rough
        if surfaces is None:
            if grid.time_s - self._measured_s > DROPOUT_S:
                distance.depth_m = 0.0
            if distance.depth_m and before.shown.any():  # what depth has ruled out stays out
                apart = person & before.others
            else:
                apart = self._occlusion.bystanders(grid, person, before, testimony.has_stranger)
                apart *= self._is_chosen or area(apart) < JOINING_AREA * area(before.shown)
            shown = self._select(grid, None, person & ~apart, testimony)
        else:
            self._measured_s = grid.time_s
            behind, own = self._sort(grid, surfaces, room, person, before, is_rough, reach_m)
            shown = self._select(grid, surfaces, own, testimony)
            distance.follow(grid, surfaces, shown, self._is_chosen)
            if not before.depth_m:
                first = replace(People.nobody(grid.shape), depth_m=distance.depth_m)
                shown = self._sort(grid, surfaces, room, shown, first, is_rough, reach_m)[1]
            is_waiting = not shown.any() and area(behind & surfaces.clear) > SMALLEST_CELLS
            self._stood_in_s = self._stood_in_s + grid.elapsed_s if is_waiting else 0.0
            if self._stood_in_s > STAND_IN_S:
                distance.depth_m = 0.0
        self._is_chosen &= bool(shown.any())
        self.people = People(shown, person & ~shown, distance.depth_m)
        return self.people

    def _sort(
        self,
        grid: Grid,
        surfaces: Surfaces,
        room: Comparison,
        person: Array,
        before: People,
        is_rough: bool,
        reach_m: float | None,
    ) -> tuple[Array, Array]:
        """The cells of `person` that are out of reach, and those that are not furniture either."""
        if before.depth_m < NEAREST_M:
            return np.zeros_like(person), person
        behind = self._bystanders.find(grid, surfaces, room, person, before, reach_m)
        own = person & ~behind
        return behind, own & ~self._furniture.find(grid, surfaces, room, own, before, is_rough)

    def _select(
        self, grid: Grid, surfaces: Surfaces | None, person: Array, testimony: Testimony
    ) -> Array:
        bodies = Regions.of(person)
        areas = bodies.areas * (np.arange(len(bodies.areas)) > 0)
        was_shown = bodies.mean(dilate(self.people.shown, 2)) > SAME_BODY
        is_whole = areas >= SMALLEST_CELLS
        if self._is_chosen:
            is_whole &= was_shown
        largest = areas.max(initial=0, where=was_shown) or areas.max()
        least = np.where(bodies.mean(self.people.others) > SAME_BODY, JOINING_AREA, BESIDE_AREA)
        is_beside = areas > largest * np.where(was_shown, STILL_BESIDE_AREA, least)
        if surfaces:  # depth is blind at the picture's side, where a passer-by comes in
            is_measured = bodies.mean(surfaces.smooth) > MEASURED_SHARE
            is_beside &= was_shown | (areas == largest)
            is_beside |= is_measured & (areas > largest * MEASURED_BESIDE_AREA)
        labels = np.flatnonzero(is_whole & is_beside)
        keep = np.zeros(len(areas), bool)
        keep[labels] = testimony.confirm([(bodies.only(n), bool(was_shown[n])) for n in labels])
        shown = bodies.cells(keep)
        if keep.any() and (areas[~keep] > 0).any():
            shown = bodies.cells(
                keep | self._limbs(grid, bodies, shown, was_shown, testimony.has_stranger)
            )
        return shown

    def _limbs(
        self, grid: Grid, bodies: Regions, shown: Array, was_shown: Array, has_stranger: bool
    ) -> Array:
        """Which bodies are parts of those shown. An arm may join them below the picture."""
        scale = cells_per_m(grid, shown, self._distance.depth_m)
        within_reach = bodies.touch(dilate(shown, round(ARM_M * scale / 2)))
        is_close = bodies.touch(dilate(shown, round(FRAGMENT_M * scale)))
        # At the side, a passer-by's face comes in first.
        is_bare = (bodies.mean(skin_hue(grid.color)) > LIMB_SKIN) & ~bodies.at_side
        is_own = was_shown | (is_bare & (not has_stranger))
        is_small = bodies.areas < LIMB_AREA * area(shown)
        is_limb: Array = is_small & np.where(
            bodies.rising, within_reach & is_own, is_close & was_shown
        )
        return is_limb
