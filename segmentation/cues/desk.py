"""Finds a desk in front of the speaker, which the network may take for their shoulders.

So near the sensor its depth is too speckled to be seen as level. But it fills whole rows at the
foot of the picture, and no part of a body does.
"""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.cues.relief import Relief
from segmentation.grid import Grid

SEATED_M = 1.3  # further off, such rows hold the floor and the speaker's knees
LOWEST_SHARE = 0.4  # of the rows
IN_FRONT_M = 0.08  # of the speaker
MEASURED_SHARE, IN_FRONT_SHARE = 0.3, 0.9  # of a row, and of what is measured in it


def find_desk(grid: Grid, relief: Relief, speaker_m: float) -> Array:
    """Return 1 in its rows and in all below them, but not in what stands on it."""
    desk, first = np.zeros(grid.shape, np.uint8), int((1 - LOWEST_SHARE) * grid.shape[0])
    if IN_FRONT_M < speaker_m < SEATED_M:
        rows = grid.nearness[first:]
        measured, in_front = (rows > 0).sum(1), (rows > 1 / (speaker_m - IN_FRONT_M)).sum(1)
        filled = (measured > MEASURED_SHARE * grid.shape[1]) & (
            in_front > IN_FRONT_SHARE * measured
        )
        desk[first:] = np.logical_or.accumulate(filled)[:, None]
        desk &= relief.clear * relief.smooth < 0.9
    return desk
