"""Darrell et al., "Integrated person tracking using stereo, color, and pattern detection" (1998).

Range is closed, its gradient is thresholded, and the connected regions are the silhouettes. The
paper's visitors stood free; at a desk, what does not stand clear or is the known room is left out.
"""

from dataclasses import replace

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.baselines.baseline import NO_DEPTH, Baseline, Given
from segmentation.depth.surfaces import find_surfaces
from segmentation.morphology import closed, dilate
from segmentation.observation import Observation
from segmentation.regions import Regions

CLOSING_CELLS = 2
STEP = 4.0  # the gradient at which a region ends, in tolerances of depth
OWN_SHARE = 0.3  # of a region that is the speaker's


class Range(Baseline):
    def lacking(self, seen: Observation) -> str:
        return "" if seen.surfaces else NO_DEPTH

    def foreground(self, given: Given) -> Array:
        return silhouettes(given, given.parameters["step"])


def silhouettes(given: Given, step: float = STEP) -> Array:
    seen, near = given.seen, given.seen.grid.inverse_depth
    # Only holes are closed, so that the gap between two fingers stays.
    near = cv2.copyTo(near, (near > 0).view(np.uint8), closed(near, CLOSING_CELLS))
    surfaces = find_surfaces(replace(seen.grid, inverse_depth=near), seen.frame.imagers_m)
    if surfaces is None:
        return np.zeros(near.shape, np.uint8)
    standing = (surfaces.clear | seen.room.nearer | given.people.shown) & (surfaces.spread < step)
    regions = Regions(standing & ~(seen.room.level & seen.room.alike))
    own = regions.cells(regions.mean(given.people.shown) > OWN_SHARE)
    return dilate(own, 1)  # the threshold took the rim off
