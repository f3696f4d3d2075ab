"""Decides who is shown, from one frame to the next. Every method starts from it."""

from dataclasses import replace

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.morphology import dilate
from segmentation.observation import Observation
from segmentation.regions import Regions, area, joined
from segmentation.tracking import furniture, limbs, silhouettes
from segmentation.tracking.bystanders import Bystanders
from segmentation.tracking.distance import Distance
from segmentation.tracking.held import Held
from segmentation.tracking.occlusion import Occlusion
from segmentation.tracking.people import People
from segmentation.tracking.verifier import Verifier

SMALLEST_CELLS = 40  # of a person
SAME_BODY = 0.3  # its overlap with the last frame's
# Someone this much smaller than the speaker is behind them, unless depth says otherwise. Once
# shown, they have more leeway, and once hidden, less.
BESIDE, STILL_BESIDE, JOINING, MEASURED_BESIDE = 0.4, 0.25, 0.55, 0.15
MEASURED = 0.1  # of a body
CLICK_RADIUS_CELLS = 3
NEAREST_M = 0.38  # a speaker who is nearer has false readings all over
ENTERING_S = 0.8  # so that they show for a second at most, also if tracking rests
ENTERING_CELLS = 30  # a head may be this far from the shoulder


class Tracker:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.people = People.nobody(shape)
        self.lost = self.people.shown  # where someone can't be told from the room for the moment
        self._distance = Distance()
        self._verifier = Verifier(shape)
        self._bystanders = Bystanders()
        self._occlusion = Occlusion(shape)
        self._held = Held(shape)
        self._is_chosen = False
        self._entering_s = 0.0

    def update(self, seen: Observation, reach_m: float | None) -> People:
        entering = self._entering(seen)
        person = self._person(seen) | entering
        if seen.click:
            self._choose(seen, person, *seen.click)
        before = self.people
        if seen.surfaces:
            foreign = self._foreign(seen, person, before, reach_m)
        else:
            foreign = self._occlusion.hidden(seen, person, before, self._is_chosen)
            foreign |= furniture.unchanged(seen, person, before)
        shown = self._select(seen, person & ~foreign, entering)
        depth_m = self._distance.follow(seen, shown, foreign, self._is_chosen)
        if depth_m and not before.depth_m:
            shown &= ~self._foreign(seen, shown, People.nobody(shown.shape, depth_m), reach_m)
        self._is_chosen &= bool(shown.any())
        people = People(shown, before.held, person & ~shown, depth_m)
        self.people = replace(people, held=self._held.find(seen, people, before))
        self._occlusion.follow(seen, self.people)
        return self.people

    def _person(self, seen: Observation) -> Array:
        """Where there seem to be people."""
        self.lost = np.zeros_like(self.lost)
        if seen.detection:
            return seen.detection.person
        if seen.surfaces:
            return silhouettes.by_depth(seen, seen.surfaces, self.people.shown, self.people.depth_m)
        person, self.lost = silhouettes.by_color(seen, self.people.shown | self.people.others)
        return person

    def _entering(self, seen: Observation) -> Array:
        """Someone who comes or goes while nobody else is there, until the network can tell."""
        entering = np.zeros_like(self.lost)
        if seen.surfaces:
            entering = silhouettes.entering(seen, seen.surfaces)
        self._entering_s = self._entering_s + seen.interval_s if entering.any() else 0.0
        is_alone = area(self.people.shown & ~dilate(entering, ENTERING_CELLS)) < SMALLEST_CELLS
        return entering & (is_alone and self._entering_s < ENTERING_S)

    def _choose(self, seen: Observation, person: Array, x: float, y: float) -> None:
        """Show only the person at this point, 0-1 each way; on the room, choose automatically."""
        rows, columns = person.shape
        spot = np.zeros_like(person)
        cv2.circle(spot, (int(x * columns), int(y * rows)), CLICK_RADIUS_CELLS, 1, -1)
        was_shown = self.people.shown
        chosen = joined(person & (was_shown if (spot & was_shown).any() else ~was_shown), spot)
        self._distance.start_at(seen.grid, chosen)
        self._verifier.expect_someone(seen.grid.time_s)
        self.people = People(chosen, 0 * chosen, person & ~chosen, self._distance.depth_m)
        self._is_chosen = bool(chosen.any())

    def _foreign(
        self, seen: Observation, person: Array, before: People, reach_m: float | None
    ) -> Array:
        """The cells of `person` that depth does not give to the speaker."""
        if seen.surfaces is None:
            return np.zeros_like(person)
        if before.depth_m < NEAREST_M:
            return furniture.known(seen, seen.surfaces, person)
        behind = self._bystanders.find(seen, seen.surfaces, person, before, reach_m)
        return behind | furniture.find(seen, seen.surfaces, person & ~behind, before.depth_m)

    def _select(self, seen: Observation, person: Array, entering: Array) -> Array:
        """The bodies that are the speaker's, or someone's who stands beside them."""
        bodies, before = Regions(person), self.people
        was_shown = bodies.mean(dilate(before.own, 2)) > SAME_BODY
        is_free = ~bodies.touch(self.lost) & ~(furniture.is_room(seen, bodies) & (not seen.click))
        areas = bodies.areas * is_free
        largest = areas.max(initial=0, where=was_shown) or areas.max()
        least = np.where(bodies.mean(before.others) > SAME_BODY, JOINING, BESIDE)
        least[was_shown] = STILL_BESIDE
        if seen.surfaces:  # depth is blind at the picture's side, where a passer-by comes in
            least[~was_shown & (areas < largest)] = np.inf
            least[bodies.mean(seen.surfaces.smooth) > MEASURED] = MEASURED_BESIDE
        is_person = areas >= np.maximum(least * max(largest, 1), SMALLEST_CELLS)
        if self._is_chosen:
            is_person &= was_shown
        is_person = self._verifier.verify(seen, bodies, is_person, was_shown, entering)
        speakers = replace(before, shown=bodies.cells(is_person))
        if not is_person.any() or area(speakers.shown) == areas.sum():
            return speakers.shown
        is_limb = limbs.find(seen, bodies, speakers, was_shown, self._occlusion.strangers)
        return bodies.cells(is_person | (is_limb & is_free))
