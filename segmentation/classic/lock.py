"""The speaker lock, for methods that have regions and no other cue."""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.people.lock import Cast, SpeakerLock

Click = tuple[float, float] | None


class RegionLock:
    def __init__(self, intake: Intake) -> None:
        self._lock = SpeakerLock(intake)

    def update(self, grid: Grid, regions: Array, proof: Array, click: Click) -> Cast:
        """A region in which the mean of `proof` is above one half is someone."""
        proof = np.asarray(proof, np.float32)
        return self._lock.update(grid, regions, (None, proof, proof), None, click)
