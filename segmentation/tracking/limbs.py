"""Parts of the speaker that are not joined to them in the picture: an arm may join below it."""

from math import pi, sqrt

import numpy as np

from gpu_kernels.backend import Array
from segmentation.morphology import dilate
from segmentation.observation import Observation
from segmentation.person.face import find_face
from segmentation.person.heads import Spot
from segmentation.regions import Regions, area
from segmentation.tracking.people import ARM_M, People, cells_per_m

SLEEVE_M = 0.15  # a hand whose sleeve the network has missed is this close to the rest
LARGEST = 0.6  # of the speaker's area
# The fraction of a limb that is skin: if it may hold something, and if it may be a stranger.
SOME_SKIN, BARE = 0.15, 0.5


def find(
    seen: Observation, bodies: Regions, speakers: People, was_shown: Array, strangers: Array
) -> Array:
    """Whether each of the `bodies` is such a part."""
    scale = cells_per_m(seen.grid, speakers.shown, speakers.depth_m)
    could_be = bodies.touch(dilate(speakers.shown, round(ARM_M * scale / 2)))
    could_be &= bodies.areas < LARGEST * area(speakers.shown)
    skin = seen.grid.skin
    is_doubtful = bodies.at_side | bodies.touch(strangers) | ~bodies.rising
    is_new = could_be & ~was_shown & (bodies.mean(skin) > np.where(is_doubtful, BARE, SOME_SKIN))
    is_new &= bodies.rising | bodies.touch(dilate(speakers.shown, round(SLEEVE_M * scale)))
    for n in np.flatnonzero(is_new):
        is_new[n] = not _is_face(seen, bodies.only(n) & skin)
    is_limb: Array = is_new | (could_be & was_shown)
    return is_limb


def _is_face(seen: Observation, skin: Array) -> bool:
    if seen.detection is None:
        return False
    patches = Regions(skin)
    largest = patches.areas.argmax()
    x = float(patches.left[largest] + patches.columns[largest] / 2)
    y = float(patches.top[largest] + patches.rows[largest] / 2)
    spot = Spot(x, y, sqrt(patches.areas[largest] / pi))
    return find_face(seen.detection.networks.face, seen.frame, spot) is not None
