"""People from depth alone: Darrell et al., "Integrated person tracking..." (1998)."""

from dataclasses import replace

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.cues.relief import BROKEN_SPREAD, read_relief, tolerance
from segmentation.cues.room import Comparison
from segmentation.grid import Grid
from segmentation.morphology import grow, shrink
from segmentation.people.lock import Cast, SpeakerLock
from segmentation.workbench import Workbench

NO_DEPTH = "This method needs depth: a RealSense or a stereo camera."
CLOSING_CELLS = 2


class Silhouettes:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._lock = bench, SpeakerLock(bench.intake)

    def find(self, grid: Grid, room: Comparison, step: float = BROKEN_SPREAD) -> Cast:
        """`step` is the gradient, in tolerances, at which a region ends."""
        closed = replace(grid, nearness=_closed(grid.nearness))
        relief = read_relief(closed)
        smooth = (closed.nearness > 0) & (relief.spread < step * tolerance(closed.nearness))  # type: ignore[arg-type]
        # The paper's visitors stood free. At a desk, the walls and the furniture are regions too.
        standing = relief.clear > 0.5
        if self._bench.room.scanned:
            standing &= room.level < 0.5
        regions = (smooth & (standing | (room.nearer > 0.5))).view(np.uint8)
        cues = None, relief.clear, room.nearer
        cast = self._lock.update(closed, regions, cues, None, self._bench.click())
        return replace(cast, body=grow(cast.body, 1))  # the threshold took the rim off


def _closed(nearness: Array) -> Array:
    """Only holes are closed, so that the gap between two fingers stays."""
    closed = shrink(grow(nearness, CLOSING_CELLS), CLOSING_CELLS)
    return cv2.copyTo(nearness, (nearness > 0).view(np.uint8), closed)
