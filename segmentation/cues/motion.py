"""What moves: people do, and furniture that happens to touch them does not."""

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST
from gpu_kernels.maths import mix, ramp
from segmentation.cues.relief import tolerance
from segmentation.grid import Grid

RECENT_S = 0.34  # a frame is compared with the mean of this much past, so that slow motion counts
CHANGE_FROM, CHANGE_TO = 2.8, 6.4  # in standard deviations of the noise


class Motion:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.changed = np.ones(shape, np.float32)  # 0-1: in this frame
        self.lively = np.zeros(shape, np.float32)  # 0-1: at any time since it was last the room
        self._recent = np.zeros((3, *shape), np.float32)  # luma, nearness and tint
        self._started = False

    def update(self, grid: Grid, speaker: Array, noise: float, elapsed_s: float) -> None:
        if not self._started:  # all is new, but nothing has moved
            self._recent[0], self._recent[2] = grid.color[0], grid.color[2] - grid.color[1]
            self._started = True
        frame, state = (grid.color, grid.nearness), (*self._recent, self.changed, self.lively)
        HOST.run(
            _compare, grid.shape, *frame, speaker, *state, noise, min(elapsed_s / RECENT_S, 1.0)
        )


def _compare(
    y: int,
    x: int,
    color: Array,
    nearness: Array,
    speaker: Array,
    recent_luma: Array,
    recent_near: Array,
    recent_tint: Array,
    changed: Array,
    lively: Array,
    noise: float,
    share: float,
) -> None:
    luma, tint, near = color[0, y, x], color[2, y, x] - color[1, y, x], nearness[y, x]
    change = max(abs(luma - recent_luma[y, x]), abs(tint - recent_tint[y, x]))
    change /= noise + 0.02 * luma
    changed[y, x] = ramp(change, CHANGE_FROM, CHANGE_TO)
    # A surface that has just been uncovered has changed, but it has not moved.
    uncovered = recent_near[y, x] - near > tolerance(near)
    moved = 0.0 if uncovered else ramp(change, CHANGE_TO, 2.0 * CHANGE_TO)
    alive = max(lively[y, x], moved)
    lively[y, x] = alive if speaker[y, x] else 0.0
    share = 1.0 if uncovered else share
    recent_luma[y, x] = mix(recent_luma[y, x], luma, share)
    recent_tint[y, x] = mix(recent_tint[y, x], tint, share)
    recent_near[y, x] = near
