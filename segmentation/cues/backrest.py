"""Finds a chair's back, which the network takes for a part of the body.

It is a broad, gentle, motionless surface beside the trunk, parted from it by a step, and further
away than any of the trunk. An arm or a book is nearer; a far shoulder is joined to the trunk.
"""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.cues.relief import Relief
from segmentation.grid import Grid
from segmentation.morphology import grow, shrink
from segmentation.people.lock import Cast
from segmentation.regions import Regions

SPINE_RADII = 6  # its length, in radii of the head
LOWEST_HEAD_RADII = 2.5  # a "head" further below the speaker's is a corner of the chair
STEEPEST = 1.2  # metres back for each metre across
NOISE_M_AT_1M = 0.008
BEHIND_M = 0.025
FARTHEST_M = 0.4
SMALLEST_M2 = 0.008
SHORTEST_M, THINNEST_M = 0.15, 0.05
LIVELY_SHARE = 0.1
RIM_CELLS = 4


def find_backrest(grid: Grid, relief: Relief, lively: Array, cast: Cast, before: Array) -> Array:
    """Return 1 in its cells. `before` is the last answer: a chair stays one while it is in view."""
    body, heads, spine = cast.body, cast.spots, np.zeros(grid.shape, np.uint8)
    for head in heads:
        if head.y > heads[0].y + LOWEST_HEAD_RADII * heads[0].radius:
            continue
        column = min(max(int(head.x), 0), grid.shape[1] - 1)
        spine[max(int(head.y), 0) : int(head.y + SPINE_RADII * head.radius), column] = 1
    spine[before > 0] = 0  # hair above a chair can pass for a second head
    near = cv2.mean(grid.nearness, spine & body)[0]
    if not near:
        return np.zeros_like(body)
    gentle = relief.spread < 2 * (STEEPEST * near / grid.focal + NOISE_M_AT_1M)
    beside = (relief.clear > 0.5) & (grid.nearness > near / (1 + FARTHEST_M * near))
    surfaces = Regions.of(shrink(gentle & (body | beside), 1))
    far_side = cv2.minMaxLoc(grid.nearness, surfaces.cells(surfaces.touch(spine & body)))[0]
    limit, cells_per_m = far_side / (1 + BEHIND_M * far_side), grid.focal * near
    behind = surfaces.mean(grid.nearness) < limit
    if behind[1:].any():
        behind &= surfaces.mean(lively) < LIVELY_SHARE
        _, top, _, rows, area = surfaces.boxes.T
        behind_and_tall = behind & (rows > SHORTEST_M * cells_per_m)
        broad = area > SMALLEST_M2 * cells_per_m**2
        broad &= area > rows * THINNEST_M * cells_per_m  # the body's own rim curves away too
        beside_trunk = top + rows > min(heads[0].y + 3 * heads[0].radius, 0.9 * len(body))
        chair = behind_and_tall & ((surfaces.mean(before) > 0.5) | (broad & beside_trunk))
        if chair[1:].any():  # its other side may be a mere sliver
            with_rim: Array = grow(surfaces.cells(behind), RIM_CELLS) & (grid.nearness < limit)
            return with_rim
    return np.zeros_like(body)
