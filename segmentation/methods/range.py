"""Darrell et al., "Integrated person tracking using stereo, color, and pattern detection" (1998).

Range is closed, its gradient is thresholded, and the connected regions are tracked greedily.
`boucher` and the stereo methods start from the same silhouettes, so they are in `classic`.
"""

from segmentation.classic.finish import refined
from segmentation.classic.silhouettes import NO_DEPTH, Silhouettes
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.methods import parameters_of
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench


class Range:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._silhouettes = bench, Silhouettes(bench)

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench = self._bench
        room, cues = bench.compare_room(grid), bench.cues(grid, tuning)
        if Cue.DEPTH not in cues:
            return bench.nobody(grid, NO_DEPTH)
        cast = self._silhouettes.find(
            grid, room, cues, bench.click(), parameters_of(tuning)["step"]
        )
        return refined(bench, grid, cast, room, cues, tuning)
