"""Finds the black bars that a phone or a capture card puts around its picture."""

from math import inf

import numpy as np

from app.settings import SMALLEST_SIDE_PX
from app.stage.geometry import WHOLE, Rect
from gpu_kernels.backend import Array
from segmentation.frame import Frame

LOOK_EVERY_S = 0.5
BLACKEST = 22  # of 255: video black is 16 where its range was not expanded
LINES = 24  # that are read across each pair of bars
NARROWEST, WIDEST, UNEVEN = 0.02, 0.4, 0.01  # of the side
SEAM_PX = 2  # in which compression mixes bar and picture
# A dark room fades into black. Along most of a bar's edge, the picture begins with this step.
LEAST_STEP = 12


class Bars:
    """A new crop restarts the cut-out, so after the first frame it takes two looks that agree."""

    def __init__(self) -> None:
        self._crop, self._looked_s = WHOLE, -inf
        self._last: Rect | None = None

    def crop(self, frame: Frame) -> Rect:
        if not 0 <= frame.time_s - self._looked_s < LOOK_EVERY_S:
            color, crop = frame.color, self._crop
            x, y = _bar(color, crop.x), _bar(color.swapaxes(0, 1), crop.y)
            found = Rect(x, y, 1 - 2 * x, 1 - 2 * y)
            if self._last in (None, found):
                self._crop = found
            self._last, self._looked_s = found, frame.time_s
        return self._crop


def _bar(color: Array, known: float) -> float:
    """The share of the width to crop on the left, and as much on the right."""
    rows, columns = color.shape[:2]
    if color[rows // 2, (0, -1)].max() > BLACKEST:
        return 0.0
    lines = np.maximum.reduce([color[:: max(rows // LINES, 1), :, i] for i in range(3)])
    lit = np.flatnonzero(lines.max(0) > BLACKEST)
    if not lit.size:
        return known  # the lens is covered
    left, right = int(lit[0]), columns - 1 - int(lit[-1])
    bar_px = max(left, right) + SEAM_PX
    # Compression rings a few pixels into a bar, and a dark picture may seem to widen it.
    standing = known if min(left, right) + 4 * SEAM_PX >= known * columns else 0.0
    if (
        abs(left - right) > UNEVEN * columns + SEAM_PX
        or not NARROWEST * columns + SEAM_PX < bar_px < WIDEST * columns
        or columns - 2 * bar_px < SMALLEST_SIDE_PX
        or (standing and abs(bar_px - known * columns) <= 4 * SEAM_PX)
    ):
        return standing
    inside, outside = bar_px + SEAM_PX, max(min(left, right) - 2 * SEAM_PX, 0)
    steps = lines[:, (inside, -1 - inside)].astype(int) - lines[:, (outside, -1 - outside)]
    return bar_px / columns if np.median(steps) >= LEAST_STEP else standing
