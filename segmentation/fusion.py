"""The default method: depth first, then colour where colour is sure (Boucher et al., 2015).

The paper was handed the speaker's mask by its camera. Here the person network proposes it. Three
rules keep the cues from harming each other:

- Only a person puts pixels on air. Depth and the room may extend one, and never start a region.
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
from segmentation.tracking.finder import Finder
from segmentation.tracking.heads import Heads
from segmentation.tracking.held import Held
from segmentation.tuning import Tuning

NO_CUE = "Nobody can be found without depth, the person network or a scan of the empty room."
FRINGE_CELLS = 3  # of half-transparent hair, around those shown


class Fusion:
    def __init__(
        self, intake: Intake, background: Background, refiner: Refiner, stopwatch: Stopwatch
    ) -> None:
        self._background, self._refiner, self._lap = background, refiner, stopwatch.lap
        self._finder, self._heads = Finder(intake), Heads(intake)
        self._held = Held(intake.grid_shape)

    def segment(self, seen: Observation, tuning: Tuning) -> Matte:
        grid, background = seen.grid, self._background
        if not seen.cues:
            return self._refiner.nobody(seen, NO_CUE)

        # 1. Find the people, and let depth choose whom to show.
        belief, people = self._finder.find(seen, tuning.reach_m)
        self._lap("people")

        # 2. Let depth complete them.
        held = self._held.update(grid, seen.surfaces, seen.room, background.model, people)
        background.unlearn(seen.room, people.shown)
        background.unlearn(seen.room, held)
        own = people.shown | (dilate(people.shown, FRINGE_CELLS) & ~dilate(people.others, 2))
        prior = np.maximum(belief.probability * own, held)
        heads = self._heads.update(grid, people, seen.networks.face if seen.networks else None)
        self._lap("held")

        # 3. Mark the uncertainty zone, let colour decide in it beyond the margin, and steady it.
        matte = self._refiner.refine(seen, prior, belief, people, heads, tuning)

        # 4. Learn the room where there is nobody.
        everyone = matte.speaker | held | people.shown | people.lost
        background.learn(grid, seen.room, everyone, people.depth_m)
        self._lap("learn")
        return matte
