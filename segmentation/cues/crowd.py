"""Where other people are. Neither the network nor the learned room can tell them from the speaker.

Their hair, and whatever passes through the projector's shadow, has no depth, so the doubt reaches
well beyond their silhouettes. It lingers too, while they pass out of sight behind the speaker.
"""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.cues.relief import Relief
from segmentation.cues.room import Comparison
from segmentation.grid import Grid
from segmentation.morphology import grow, shrink
from segmentation.people.lock import Cast

RIM_CELLS, NEARBY_CELLS = 5, 16  # the first is hidden outright, and the second is in doubt
LINGER_S = 1.2


class Crowd:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.bystanders = np.zeros(shape, np.uint8)
        self.nearby = np.zeros(shape, np.float32)  # 0-1

    def update(
        self,
        grid: Grid,
        cast: Cast,
        relief: Relief,
        room: Comparison,
        speaker: Array,
        limit: float,
        elapsed_s: float,
    ) -> None:
        """`speaker` is the last frame's, and `limit` the nearness at which their reach ends."""
        self.nearby -= np.minimum(self.nearby, elapsed_s / LINGER_S)
        beyond = grid.nearness < limit
        passing = shrink((beyond & (room.nearer * room.unlike > 0.9)).view(np.uint8), 1)
        self.bystanders = passing
        if not (cv2.hasNonZero(passing) or cv2.hasNonZero(cast.bystanders)):
            return
        apart = grow(speaker, 2) == 0
        seen = cast.bystanders | (passing & apart & (relief.smooth > 0.9))
        self.bystanders = cast.bystanders | (grow(seen, RIM_CELLS) & beyond & apart)
        if limit:
            solid = seen & (room.level < 0.3)  # the network sees people on the wall too
            np.maximum(self.nearby, grow(solid, NEARBY_CELLS), out=self.nearby)
