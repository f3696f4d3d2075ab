"""Makes a method of a subtractor: starts it, keeps it from learning the speaker, and guards it."""

from typing import ClassVar

from segmentation.classic.finish import Finish, mistaken_share, surely_room
from segmentation.classic.sketch import NO_START, Sketcher
from segmentation.classic.subtractor import Model, Subtractor
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.methods import parameters_of
from segmentation.morphology import grow
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

# A model that mistakes this share of the picture has missed a change of light. It learns in haste.
STALE_SHARE, HASTE = 0.005, 0.3
SPEAKER_GAP_CELLS = 2


class Subtraction:
    model: ClassVar[type[Model]]

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._sketcher, self._finish = bench, Sketcher(bench), Finish(bench)
        self._subtractor, self._scan = Subtractor(bench.intake, self.model), bench.scan

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench, parameters = self._bench, parameters_of(tuning)
        if self._scan:
            self._subtractor.scan(self._scan, parameters)
            self._scan, grid = (), bench.intake.take(frame, tuning.use_depth)
        was_scanned = bench.room.scanned
        room, cues = bench.compare_room(grid), bench.cues(grid, tuning)
        if was_scanned and Cue.SCAN not in cues:  # the camera has moved
            self._subtractor = Subtractor(bench.intake, self.model)
        if not cues:
            return bench.nobody(grid, NO_START)

        found, sketch = self._subtractor.foreground(grid), self._sketcher.sketch(grid, room, cues)
        stale = mistaken_share(found, room) > STALE_SHARE
        if stale:  # the workbench's room follows the light, and stands in meanwhile
            found &= 1 - surely_room(room)
        found, suspects = (found & sketch.people, sketch.suspects) if sketch else (found, None)
        matte = self._finish.matte(grid, found, room, cues, tuning, suspects)

        # Unlike a passer-by, a speaker stays: learning them would fade them out in seconds.
        kept = matte.speaker if suspects is None else matte.speaker | suspects
        showing = surely_room(room) if stale else 1 - grow(kept, SPEAKER_GAP_CELLS)
        self._subtractor.learn(showing, parameters, bench.elapsed_s, HASTE if stale else 0.0)
        bench.stopwatch.lap("learn")
        return matte
