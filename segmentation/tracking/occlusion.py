"""Keeps a bystander apart from the speaker, without depth, while their silhouettes are one.

The speaker's outline from before they met is moved along with the speaker. What lies outside it and
continues the bystander is theirs.
"""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.morphology import dilate, erode, opened
from segmentation.observation import Observation
from segmentation.regions import Regions, area
from segmentation.tracking.people import People

LEAST_CELLS = 80  # of a bystander who matters
HIDDEN_S = 3.0  # they may be wholly behind the speaker for this long
NEAR_CELLS, CLEAR_CELLS = 24, 10  # they may come fast; beyond the second, the network is right
INNER_CELLS, SEARCH_CELLS, RENEW_S = 4, 8, 0.5
HAND_SKIN, SURE = 0.4, 0.9
OVERTAKING = 0.55  # someone who has grown to this fraction of the speaker stands beside them


class Occlusion:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.strangers, self._outline = np.zeros((2, *shape), np.uint8)
        self._luma = np.zeros(shape, np.float32)  # when the outline was taken
        self._taken_s = self._met_s = -np.inf

    def hidden(self, seen: Observation, person: Array, before: People, is_chosen: bool) -> Array:
        """The cells of `person` that are a bystander's."""
        if seen.grid.time_s - self._met_s > HIDDEN_S or not before.shown.any():
            return np.zeros_like(person)
        own = self._outline_now(seen.grid.color[0])
        parts = Regions(opened(person & ~dilate(own, 1), 1))
        continues = parts.touch(dilate(self.strangers, 2))
        is_hand = parts.mean(seen.grid.skin) > HAND_SKIN
        emerges = ~is_hand & (area(self.strangers) < LEAST_CELLS)
        theirs: Array = dilate(parts.cells(continues | emerges), 2) & person & ~own
        is_behind = is_chosen or before.depth_m or area(theirs) < OVERTAKING * area(own)
        return theirs * np.uint8(bool(is_behind))

    def follow(self, seen: Observation, people: People) -> None:
        """A stranger is a large, sure body that has moved and is not shown."""
        now_s, luma = seen.grid.time_s, seen.grid.color[0]
        if not (people.others.any() or now_s - self._met_s < HIDDEN_S):
            self.strangers = people.others
            return
        bodies = Regions(opened(people.others, 1))
        is_sure = bodies.mean(seen.detection.probability) > SURE if seen.detection else True
        is_new = is_sure & (bodies.areas > LEAST_CELLS) & bodies.touch(seen.room.moved)
        self.strangers = bodies.cells(is_new | bodies.touch(dilate(self.strangers, 2)))
        is_alone = now_s - self._met_s > HIDDEN_S
        if area(self.strangers & dilate(people.shown, NEAR_CELLS)) > 0:
            self._met_s = now_s
        if is_alone or seen.surfaces:
            self._outline, self._luma, self._taken_s = people.shown, luma.copy(), now_s
        elif now_s - self._taken_s > RENEW_S:
            near = dilate(self.strangers, CLEAR_CELLS)
            self._outline = np.where(near, self._outline_now(luma), people.shown)
            self._luma, self._taken_s = luma.copy(), now_s

    def _outline_now(self, luma: Array) -> Array:
        """Shifted as the inside of the speaker has: near the outline, the bystander would pull."""
        padded = np.pad(luma, SEARCH_CELLS, "edge")
        inner = erode(self._outline, INNER_CELLS)
        misfit = cv2.matchTemplate(padded, self._luma, cv2.TM_SQDIFF, mask=inner)
        x, y = np.subtract(cv2.minMaxLoc(misfit)[2], SEARCH_CELLS) * inner.any()
        shift = np.array([[1, 0, x], [0, 1, y]], np.float32)
        return cv2.warpAffine(
            self._outline, shift, luma.shape[::-1], borderMode=cv2.BORDER_REPLICATE
        )
