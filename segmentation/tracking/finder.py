"""Finds the people to show, with whichever cues are at hand. Every method starts from it."""

from dataclasses import replace
from functools import partial

import numpy as np

from gpu_kernels.backend import Array
from segmentation.intake import Intake
from segmentation.morphology import opened
from segmentation.observation import Observation
from segmentation.person import silhouettes
from segmentation.person.keyframes import Belief, Keyframes
from segmentation.tracking.people import People
from segmentation.tracking.tracker import NEAREST_M, Testimony, Tracker
from segmentation.tracking.witness import Witness

IN_REACH_M = 0.5


class Finder:
    def __init__(self, intake: Intake) -> None:
        self._keyframes, self._witness = Keyframes(intake), Witness(intake)
        self._tracker = Tracker(intake.grid_shape)

    def find(self, seen: Observation, reach_m: float | None) -> tuple[Belief, People]:
        grid, surfaces, room = seen.grid, seen.surfaces, seen.room
        belief = self._believe(seen)
        person = (belief.probability > 0.5).view(np.uint8)
        if seen.click:
            self._tracker.choose(person, grid, *seen.click)
        testimony = self._testimony(seen, belief)
        people = self._tracker.update(grid, surfaces, room, person, testimony, reach_m)
        if seen.networks:
            return belief, people
        return belief, replace(people, lost=(belief.stale > 0).view(np.uint8))

    def _testimony(self, seen: Observation, belief: Belief) -> Testimony:
        if seen.networks is None:
            return Testimony(partial(_unless_lost, belief.stale), True, False)
        witness, others = self._witness, self._tracker.people.others
        # Depth knows a stranger by their distance.
        has_stranger = not seen.surfaces and witness.has_stranger(
            seen.grid, seen.networks.face, others
        )
        confirm = partial(witness.confirms, seen, seen.networks, belief.probability)
        return Testimony(confirm, belief.detail is None, has_stranger)

    def _believe(self, seen: Observation) -> Belief:
        grid, before = seen.grid, self._tracker.people
        if seen.networks:
            shown, arrived = self._interest(seen)
            has_depth = bool(seen.surfaces) and not 0 < before.depth_m < NEAREST_M
            return self._keyframes.update(seen.networks, grid, shown, arrived, has_depth)
        if seen.surfaces:
            given = seen.surfaces, seen.room, before.shown, before.depth_m, seen.scanned
            person, lost = silhouettes.by_depth(grid, *given), np.zeros_like(before.shown)
        else:
            person, lost = silhouettes.by_color(grid, seen.room, before.shown | before.others)
        return Belief(person.astype(np.float32), lost.astype(np.float32))

    def _interest(self, seen: Observation) -> tuple[Array, Array]:
        """Those shown, and whatever comes in that is not plainly behind them."""
        before, arrived = self._tracker.people, seen.room.arrived
        if seen.click:  # it may be on someone who is outside the window
            self._keyframes.forget()
            return np.zeros_like(arrived), np.zeros_like(arrived)
        if before.shown.any() and seen.surfaces and before.depth_m:
            arrived &= seen.grid.inverse_depth > 1 / (before.depth_m + IN_REACH_M)
        return before.shown, opened(arrived, 2)


def _unless_lost(lost: Array, bodies: list[tuple[Array, bool]]) -> list[bool]:
    """Silhouettes have had to prove themselves already."""
    return [not lost[body > 0].any() for body, _ in bodies]
