"""People from depth: Darrell et al., "Integrated person tracking..." (1998).

The paper's visitors stood free. At a desk the walls and the furniture are regions too, so a scan
of the room rules them out; without one, the guide does.
"""

from dataclasses import replace

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.classic.guide import Guide
from segmentation.classic.lock import Click, RegionLock, proof_by_scan
from segmentation.cues.relief import read_relief, tolerance
from segmentation.cues.room import Comparison
from segmentation.grid import Grid
from segmentation.matte import Cue
from segmentation.morphology import grow, shrink
from segmentation.people.lock import Cast
from segmentation.workbench import Workbench

NO_DEPTH = "This method needs depth: a RealSense or a stereo camera."
CLOSING_CELLS = 2
STEP = 4.0  # the gradient at which a region ends, in tolerances of depth
HELD_CELLS = 4  # the network misses a hand or a lock of hair by this much


class Silhouettes:
    def __init__(self, bench: Workbench) -> None:
        self._guide, self._lock = Guide(bench), RegionLock(bench.intake)

    def find(
        self, grid: Grid, room: Comparison, cues: frozenset[Cue], click: Click, step: float = STEP
    ) -> Cast:
        """Whatever may yet prove to be someone is among the bystanders."""
        closed = replace(grid, nearness=_closed(grid.nearness))
        relief = read_relief(closed)
        smooth = (closed.nearness > 0) & (relief.spread < step * tolerance(closed.nearness))  # type: ignore[arg-type]
        standing, arrived = relief.clear > 0.5, room.nearer > 0.5
        person = self._guide.person(grid, cues, self._lock.shown)
        if Cue.SCAN in cues:
            standing &= np.maximum(room.level, room.alike) < 0.5
            candidates = regions = (smooth & (standing | arrived)).view(np.uint8)
            proof = proof_by_scan(room, cues)
        else:
            if person is not None:
                likely = ((person > 0.5) & (np.maximum(room.level, relief.lying) < 0.5)).view(
                    np.uint8
                )
                standing = (likely | (standing & grow(likely, HELD_CELLS))) > 0
            candidates = (smooth & (standing | arrived)).view(np.uint8)
            proof = regions = self._guide.living(closed, candidates, person)
        cast = self._lock.update(closed, regions, proof, person, click)
        body = grow(cast.body, 1)  # the threshold took the rim off
        return replace(cast, body=body, bystanders=cast.bystanders | (candidates ^ regions))


def _closed(nearness: Array) -> Array:
    """Only holes are closed, so that the gap between two fingers stays."""
    closed = shrink(grow(nearness, CLOSING_CELLS), CLOSING_CELLS)
    return cv2.copyTo(nearness, (nearness > 0).view(np.uint8), closed)
