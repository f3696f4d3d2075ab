"""What the person network says, asked only as often as motion calls for.

It is far better on a brightened crop around the speaker than on the whole frame. Now and then it
sees the whole frame all the same, to notice who has come in.
"""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST
from gpu_kernels.maths import ramp
from segmentation.grid import Grid
from segmentation.intake import Intake, Window
from segmentation.networks import Network

# With depth to follow the outline, the network need only say what is a person.
WITH_DEPTH_S, STILL_S, WHOLE_FRAME_S = 0.24, 0.4, 0.9  # the oldest that an answer may get
MOVED_SHARE = 0.004  # of the cells, since the last answer
MOVED_LUMA = 12.0
NEWCOMER_SHARE, NEWCOMER_S = 0.03, 0.3  # the same two, for what is outside the crop
SUSPECT = 0.9
CROP_MARGIN = 0.15  # around the speaker, in their heights
DARK_LUMA, BRIGHT_LUMA = 40.0, 130.0  # the shadows are lifted fully, and not at all
# Where nothing has moved, answers are averaged. Every other one is asked of the mirror image.
KEPT_SHARE = 0.52


class PersonCue:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self.probability = np.zeros(intake.grid_shape, np.float32)
        self.freshness = np.zeros(intake.grid_shape, np.float32)  # 0 where it has changed since
        self._time_s = self._asked_s = self._whole_s = -np.inf
        self._color = np.full((3, *intake.grid_shape), -1e3, np.float32)
        self._mirrored = False

    def update(self, network: Network, grid: Grid, has_depth: bool, speaker: Array) -> bool:
        """Return whether the network ran."""
        HOST.run(_freshness, grid.shape, grid.color, self._color, self.freshness)
        moved = 1 - cv2.mean(self.freshness)[0] > MOVED_SHARE
        next_s, self._time_s = 2 * grid.time_s - self._time_s, grid.time_s
        if next_s - self._asked_s < (STILL_S if not moved else WITH_DEPTH_S if has_depth else 0):
            return False
        self._asked_s, around = grid.time_s, _around(speaker)
        if around is None or grid.time_s - self._whole_s > self._whole_frame_every_s(around):
            self._whole_s = grid.time_s
            self._look(network, grid, Window(0, 0, *grid.shape))
            if around is not None:
                return True
            # What it imagines in an empty room, it seldom imagines again from closer up.
            around = _around((self.probability > SUSPECT).view(np.uint8))
        if around is not None:
            self._look(network, grid, around)
        return True

    def _whole_frame_every_s(self, around: Window) -> float:
        top, left, rows, columns = around
        inside = self.freshness[top : top + rows, left : left + columns]
        outside = (self.freshness.size - self.freshness.sum()) - (inside.size - inside.sum())
        return NEWCOMER_S if outside > NEWCOMER_SHARE * self.freshness.size else WHOLE_FRAME_S

    def _look(self, network: Network, grid: Grid, window: Window) -> None:
        top, left, rows, columns = window
        part = np.s_[top : top + rows, left : left + columns]
        answer = self._ask(network, window, cv2.mean(grid.color[0][part])[0])
        answer += KEPT_SHARE * self.freshness[part] * (self.probability[part] - answer)
        self.probability *= self.freshness  # outside the crop, who has moved on is forgotten
        self.probability[part] = answer
        self.freshness[part] = 1
        self._color[:, *part] = grid.color[:, *part]

    def _ask(self, network: Network, window: Window, luma: float) -> Array:
        self._mirrored = not self._mirrored
        size = window.columns, window.rows
        if self._mirrored:
            window = window._replace(left=window.left + window.columns, columns=-window.columns)
        lift = ramp(luma, BRIGHT_LUMA, DARK_LUMA)
        answer = cv2.resize(network(self._intake.crop(window, network.input_shape, lift))[0], size)
        return cv2.flip(answer, 1) if self._mirrored else answer


def _around(speaker: Array) -> Window | None:
    left, top, columns, rows = cv2.boundingRect(speaker)
    if not rows:
        return None
    margin = max(round(CROP_MARGIN * rows), 4)
    bottom = min(top + rows + margin, speaker.shape[0])
    right = min(left + columns + margin, speaker.shape[1])
    top, left = max(top - margin, 0), max(left - margin, 0)
    return Window(top, left, bottom - top, right - left)


def _freshness(y: int, x: int, now: Array, then: Array, freshness: Array) -> None:
    change = abs(now[0, y, x] - then[0, y, x]) + abs(now[2, y, x] - then[2, y, x])
    freshness[y, x] = ramp(change, 3.0 * MOVED_LUMA, MOVED_LUMA)
