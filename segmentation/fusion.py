"""The default method: depth first, then colour where colour is sure (Boucher et al., 2015).

The paper was handed the speaker's mask by its camera. Here the person network proposes it. Three
rules keep the cues from harming each other:

- Only a person puts pixels on air. Depth and the room may extend one, and start a region only
  for a moment, for someone who is coming in at the side.
- A weak cue does not overrule a sure one. Colour moves the outline within the zone alone.
- Every cue must pay, on data that nothing was fitted on.
"""

import numpy as np

from segmentation.background.model import Background
from segmentation.intake import Intake
from segmentation.matte import Matte
from segmentation.matting.refiner import Refiner
from segmentation.morphology import dilate
from segmentation.observation import Observation
from segmentation.stopwatch import Stopwatch
from segmentation.tracking.heads import Heads
from segmentation.tracking.tracker import Tracker
from segmentation.tuning import Tuning

NO_CUE = "Nobody can be found without depth, the person network or a scan of the empty room."
FRINGE_CELLS = 3  # of half-transparent hair, around those shown


class Fusion:
    def __init__(
        self, intake: Intake, background: Background, refiner: Refiner, stopwatch: Stopwatch
    ) -> None:
        self._background, self._refiner, self._lap = background, refiner, stopwatch.lap
        self._tracker, self._heads = Tracker(intake.grid_shape), Heads()

    def segment(self, seen: Observation, tuning: Tuning) -> Matte:
        if not seen.cues:
            return self._refiner.nobody(seen, NO_CUE)

        # 1. Of the people that the network has found, choose whom to show, and complete them.
        people = self._tracker.update(seen, tuning.reach_m)
        self._background.unlearn(seen.room, people.shown)
        self._background.unlearn(seen.room, people.held)
        prior = people.own.astype(np.float32)
        if seen.detection:
            fringe = dilate(people.shown, FRINGE_CELLS) & ~dilate(people.others, 2)
            probability = seen.detection.probability
            missed = people.own & (probability <= 0.5)
            prior = np.maximum(probability * (people.shown | fringe), missed | people.held)
        heads = self._heads.update(seen, people)
        self._lap("people")

        # 2. Mark the uncertainty zone, let colour decide in it beyond the margin, and steady it.
        matte = self._refiner.refine(seen, prior, seen.detection, people, heads, tuning)

        # 3. Learn the room where there is nobody.
        everyone = matte.speaker | people.own | self._tracker.lost
        self._background.learn(seen.grid, seen.room, everyone, people.depth_m, seen.interval_s)
        self._lap("learn")
        return matte
