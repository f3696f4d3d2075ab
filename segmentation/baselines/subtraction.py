"""Makes a method of a subtractor: starts it, and keeps it from learning the speaker."""

from typing import ClassVar

from gpu_kernels.backend import Array
from segmentation.baselines.baseline import Baseline, Given
from segmentation.baselines.subtractor import Model, Subtractor
from segmentation.matte import Matte
from segmentation.methods import parameters_of
from segmentation.morphology import dilate, erode
from segmentation.observation import Observation
from segmentation.regions import area
from segmentation.tuning import Tuning

# A model that mistakes this share of the picture has missed a change of light. It learns in haste.
STALE_SHARE, HASTE = 0.005, 0.3
SPEAKER_GAP_CELLS = 2


class Subtraction(Baseline):
    model: ClassVar[type[Model]]
    _was_scanned = False

    def restart(self) -> None:
        self._subtractor = Subtractor(self.intake, self.model)
        self._knows_room = self._is_stale = False

    def segment(self, seen: Observation, tuning: Tuning) -> Matte:
        if seen.scanned and not self._was_scanned:
            self.restart()
            self._subtractor.scan(self.background.scan_frames, parameters_of(tuning))
            self.intake.take(seen.frame, tuning.use_depth)  # the scan took its place
            self._knows_room = True
        elif seen.room.changed == 1:  # the camera has moved
            self.restart()
        self._was_scanned = seen.scanned
        return super().segment(seen, tuning)

    def foreground(self, given: Given) -> Array:
        found, room = self._subtractor.foreground(given.seen.grid), given.seen.room
        mistaken = found & room.alike & ~room.nearer
        self._is_stale = area(erode(mistaken, 1)) > STALE_SHARE * found.size
        if self._is_stale:  # the background model follows the light, and stands in meanwhile
            found ^= mistaken
        if self._knows_room:
            return found
        # All that it has never seen is foreground to it, and it may have learned the speaker.
        own: Array = given.people.shown & (found | (self.background.model.seen == 0))
        return own

    def learn(self, given: Given, speaker: Array) -> None:
        # Unlike a passer-by, a speaker stays: learning them would fade them out in seconds.
        showing = 1 - dilate(given.people.shown | given.people.others, SPEAKER_GAP_CELLS)
        haste = HASTE if self._is_stale else 0.0
        self._subtractor.learn(showing, given.parameters, given.seen.grid.elapsed_s, haste)
