"""Keeps a bystander apart from the speaker, without depth, while their silhouettes are one.

The speaker's outline from before they met is carried along by flow. What lies outside it and
continues the bystander is theirs.
"""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid, Window
from segmentation.morphology import dilate, erode, opened
from segmentation.person.flow import Flow, new_search, positions, warp
from segmentation.regions import Regions, area, joined
from segmentation.skin import skin_hue
from segmentation.tracking.people import People

FLOW_SIZE = 64, 56
INNER_CELLS, SPREAD_CELLS = 5, 31
KEYFRAME_S = 0.5
HIDDEN_S = 3.0  # they may be wholly behind the speaker for this long
NEAR_CELLS, LEAST_CELLS = 24, 80  # of a bystander who matters: they may come fast
CLEAR_CELLS = 10
HAND_SKIN = 0.4


class Occlusion:
    def __init__(self) -> None:
        self._search = new_search()
        self._key: tuple[Flow, Array, float] | None = None  # with the outline then, and the time
        self._met_s = -np.inf

    def bystanders(self, grid: Grid, person: Array, before: People, has_face: bool) -> Array:
        """The cells of `person` that are theirs. Until they show a face, skin is a hand."""
        is_seen = area(before.others) > LEAST_CELLS
        if is_seen := is_seen and area(_beside(before)) > LEAST_CELLS:
            self._met_s = grid.time_s
        if grid.time_s - self._met_s > HIDDEN_S or not before.shown.any():
            self._key = None
            return np.zeros_like(person)
        outline = before.shown.astype(np.float32)
        if self._key:
            source = self._key[0].to_key(grid, self._search)[0]
            outline = warp(self._key[1], _from_within(source, erode(before.shown, INNER_CELLS)))
        own = (outline > 0.5).view(np.uint8)
        outside = person & ~dilate(own, 1)
        parts = Regions.of(opened(outside, 1))
        is_theirs = parts.touch(dilate(before.others, 2)) | (not is_seen)  # on either side, then
        if not has_face:
            is_theirs &= parts.mean(skin_hue(grid.color)) < HAND_SKIN
        theirs: Array = dilate(parts.cells(is_theirs), 2) & person & ~own
        if self._key is None or grid.time_s - self._key[2] > KEYFRAME_S:
            left, top, columns, rows = cv2.boundingRect(before.shown)
            # Well clear of them, the network knows the outline better.
            outline = np.where(dilate(theirs, CLEAR_CELLS) | (not is_seen), outline, before.shown)
            flow = Flow(grid, Window(top, left, rows, columns), FLOW_SIZE)
            self._key = flow, outline.astype(np.float32), grid.time_s
        return theirs


def _beside(people: People) -> Array:
    return joined(opened(people.others, 1), dilate(people.shown, NEAR_CELLS))


def _from_within(source: Array, inner: Array) -> Array:
    """Flow at the outline is dragged along by the bystander. Spread that of the `inner` cells."""
    own, window = positions(inner.shape), (SPREAD_CELLS, SPREAD_CELLS)
    weights = inner.astype(np.float32)[..., None]
    spread: Array = cv2.blur((source - own) * weights, window)
    spread /= cv2.blur(weights, window)[..., None] + np.float32(1e-3)
    spread += own
    return spread
