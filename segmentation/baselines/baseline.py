"""What the papers' methods share. They tell foreground from background, and know nothing of people.

A lamp or a moved chair is foreground too. So a method's mask is shown only where it joins the
people whom `fusion` would show, and within a hand's breadth of them. A method that takes in much
more has been misled: the call gets the backdrop while it learns the room again.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array
from segmentation.background.model import Background
from segmentation.intake import Intake
from segmentation.matte import Head, Matte
from segmentation.matting.refiner import Refiner
from segmentation.methods import parameters_of
from segmentation.morphology import dilate, erode
from segmentation.observation import Observation
from segmentation.regions import area, joined
from segmentation.stopwatch import Stopwatch
from segmentation.tracking.heads import Heads
from segmentation.tracking.people import People
from segmentation.tracking.tracker import Tracker
from segmentation.tuning import Tuning

NO_START = "This method needs a scan of the empty room, or else depth or the person network."
NO_DEPTH = "This method needs depth: a RealSense or a stereo camera."
MISLED = "This method has lost track of the room, and is learning it again."
SCANNED_REACH_CELLS, REACH_CELLS = 6, 2
MISLED_SHARE = 0.02  # of the picture, beyond that reach


class Given(NamedTuple):
    """What a method works from."""

    seen: Observation
    people: People  # with what they hold
    parameters: dict[str, float]
    tuning: Tuning


class Baseline:
    def __init__(
        self, intake: Intake, background: Background, refiner: Refiner, stopwatch: Stopwatch
    ) -> None:
        self.intake, self.background, self.refiner = intake, background, refiner
        self._tracker, self._heads = Tracker(intake.grid_shape), Heads()
        self._lap = stopwatch.lap
        self.restart()

    def restart(self) -> None:
        """Forget all that the method has learned."""

    def lacking(self, seen: Observation) -> str:
        return "" if seen.cues else NO_START

    def foreground(self, given: Given) -> Array:
        raise NotImplementedError

    def learn(self, given: Given, speaker: Array) -> None:
        """Take in the frame, now that it is known what was shown."""

    def finish(self, given: Given, mask: Array, heads: tuple[Head, ...]) -> Matte:
        prior = mask.astype(np.float32)
        return self.refiner.refine(given.seen, prior, None, given.people, heads, given.tuning)

    def segment(self, seen: Observation, tuning: Tuning) -> Matte:
        grid, background = seen.grid, self.background
        if lacking := self.lacking(seen):
            return self.refiner.nobody(seen, lacking)
        people = self._tracker.update(seen, tuning.reach_m)
        own = people.own
        given = Given(seen, replace(people, shown=own), parameters_of(tuning), tuning)
        background.unlearn(seen.room, own)
        self._lap("people")

        found = joined(self.foreground(given) & ~(dilate(people.others, 5) & ~dilate(own, 1)), own)
        reach = dilate(own, SCANNED_REACH_CELLS if seen.scanned else REACH_CELLS)
        self._lap("find")
        if seen.scanned and area(erode(found & ~reach, 1)) > MISLED_SHARE * found.size:
            background.forget(np.ones_like(found))
            self.restart()
            matte = self.refiner.nobody(seen, MISLED)
        else:
            heads = self._heads.update(seen, people)
            matte = self.finish(given, found & reach, heads)
        self.learn(given, matte.speaker)
        background.learn(grid, seen.room, own | self._tracker.lost, people.depth_m, seen.interval_s)
        self._lap("learn")
        return matte
