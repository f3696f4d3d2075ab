"""The way into segmentation."""

from collections.abc import Iterable
from typing import Literal

import cv2
import numpy as np

from gpu_kernels.backend import Array, Backend
from segmentation.frame import Frame
from segmentation.intake import Intake
from segmentation.matte import Cue, Head, Matte
from segmentation.networks import Networks
from segmentation.stopwatch import Stopwatch
from segmentation.tuning import Tuning

View = Literal["depth", "zone", "decider", "matte"]


class Segmenter:
    """For one camera. It learns as frames come, and starts afresh if their size changes."""

    def __init__(self, backend: Backend, stopwatch: Stopwatch | None = None) -> None:
        self._backend, self._stopwatch = backend, stopwatch or Stopwatch()
        self._intake: Intake | None = None
        self.networks: Networks | None = None  # may be set at any time

    def segment(self, frame: Frame, tuning: Tuning) -> Matte:
        if self._intake is None or self._intake.size != frame.size:
            self._intake = Intake(self._backend, frame.size)
        intake = self._intake
        grid = self._grid = intake.take(frame, tuning.use_depth)
        speaker, cues = grid.nearness > 1 / 1.25, {Cue.DEPTH} if grid.nearness.any() else set()
        if self.networks and tuning.use_model and not cues:
            rgb = cv2.resize(frame.color, (256, 144)) / np.float32(255)
            speaker = cv2.resize(self.networks.person(rgb)[0][..., 0], grid.shape[::-1]) > 0.5
            cues = {Cue.NETWORK}
        mask = speaker.astype(np.uint8)
        size = 1 + 2 * int(3 * tuning.margin)
        self._alpha = cv2.resize(cv2.blur(mask * 255, (size, size)), intake.shape[::-1])
        heads: tuple[Head, ...] = ()
        if mask.any():
            ys, xs = np.nonzero(mask)
            x = float(xs[ys < ys.min() + 8].mean()) / grid.shape[1]
            heads = (Head(x, ys.min() / grid.shape[0] + 0.15, 0.12, 0.0),)
        self._stopwatch.lap("segment")
        return Matte(intake.planes, self._alpha, grid, mask, heads, frozenset(cues))

    def use_scan(self, frames: Iterable[Frame]) -> None:
        """Take frames of the empty room as exact. None at all forgets the scan."""

    def choose(self, x: float, y: float) -> None:
        """Show only the person at this point (0-1 each way); on the room, choose automatically."""

    def view(self, name: View) -> Array:
        """Explain the last frame as an RGB picture of the frame's shape, for the preview alone."""
        return cv2.cvtColor(self._alpha, cv2.COLOR_GRAY2RGB)
