"""Passers-by, posters and screens: people to the network, whom depth puts behind the speaker."""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.depth.surfaces import Surfaces
from segmentation.morphology import dilate, erode, opened
from segmentation.observation import Observation
from segmentation.regions import Regions, area, joined
from segmentation.tracking.people import ARM_M, People

AUTO_REACH_M = 0.35
AUTO_REACH_NOISE = 0.04  # metres more, at one metre; stereo noise grows with the square
STILL_SHOWN_M = 0.2  # what is shown already may go this much further back
LIMB_RADIUS_M = 0.06
LEAST_CELLS = 12
# Real depth is shifted, and sees through dark hair. A strip behind the speaker is believed only
# if it is wider than that.
RIM_CELLS = 2
BODY_CELLS = 5  # half the width of more than an arm
CROWD_S = 2.0  # a passer-by may be wholly behind the speaker for this long
CROWD_BIAS = 2.0  # their hair had better be missing than on air
HOLE_CELLS = 8  # hair and the projector's shadow are no wider


class Bystanders:
    def __init__(self) -> None:
        self._bystander_s = -np.inf

    def find(
        self,
        seen: Observation,
        surfaces: Surfaces,
        person: Array,
        before: People,
        reach_m: float | None,
    ) -> Array:
        """The cells of `person` that are out of the speaker's reach.

        A surface is judged as a whole. One as thin as an arm may be pointing back at a board.
        """
        grid, room = seen.grid, seen.room
        limit_m = before.depth_m + (reach_m or AUTO_REACH_M + AUTO_REACH_NOISE * before.depth_m**2)
        measured, is_past = person & surfaces.smooth, surfaces.smooth & (grid.depth_m > limit_m)
        if erode(is_past & room.nearer, BODY_CELLS).any():  # the network need not have seen them
            self._bystander_s = grid.time_s
        is_crowd = grid.time_s - self._bystander_s < CROWD_S
        if not is_crowd and area(person & is_past) < LEAST_CELLS:
            return np.zeros_like(person)
        pieces = Regions(measured)
        near = pieces.mean(grid.inverse_depth)
        is_far = near * (limit_m + STILL_SHOWN_M * (pieces.mean(before.shown) > 0.6)) < 1
        far = pieces.cells(is_far)

        half_width = _distance_to(1 - far)
        limb = np.maximum(LIMB_RADIUS_M * grid.focal * grid.inverse_depth, RIM_CELLS)
        is_sure = pieces.touch(far & (half_width > limb)) | (pieces.mean(before.others) > 0.5)
        is_sure |= pieces.touch(erode(far, RIM_CELLS)) & (near * (before.depth_m + ARM_M) < 1)
        is_sure |= ~pieces.touch(joined(person, measured & ~far))
        # A false reading in a face or a shirt is enclosed by it.
        is_open = pieces.touch(dilate(1 - person, 3) | room.alike | before.others)
        sure = pieces.cells(is_far & is_sure & is_open & (pieces.areas >= LEAST_CELLS))
        if is_crowd:
            sure |= opened((grid.depth_m > limit_m + STILL_SHOWN_M) & room.nearer, 1)
            sure |= surfaces.shadow > 0.5
        if not sure.any():
            return sure

        # What is not measured goes with the nearest surface, and a shadow with the farther one.
        sure |= dilate(sure, HOLE_CELLS) & (surfaces.shadow > 0.5)
        to_sure, to_own = _distance_to(sure), _distance_to(measured & ~far)
        is_theirs = to_sure / (CROWD_BIAS if is_crowd else 1) < to_own
        beyond: Array = person & is_theirs & ((to_sure < HOLE_CELLS) | ~before.shown.view(bool))
        return beyond


def _distance_to(cells: Array) -> Array:
    return cv2.distanceTransform(1 - cells, cv2.DIST_L2, 3)
