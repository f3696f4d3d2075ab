"""The way into segmentation."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from gpu_kernels.backend import Array, Backend
from segmentation.frame import Frame, Lens
from segmentation.matte import Matte
from segmentation.methods.method import Method, start_method
from segmentation.networks import Networks
from segmentation.stopwatch import Stopwatch
from segmentation.tuning import Tuning
from segmentation.views import View, draw
from segmentation.workbench import Workbench

__all__ = ["Segmenter", "View"]

SCAN_FRAMES = 8  # more would hardly lower the noise, and they are kept for a change of method


class Segmenter:
    """For one camera. It learns as frames come, and starts afresh if their size changes."""

    def __init__(self, backend: Backend, stopwatch: Stopwatch | None = None) -> None:
        self._backend, self._stopwatch = backend, stopwatch or Stopwatch()
        self.networks: Networks | None = None  # may be set at any time
        self._scan: list[Frame] = []
        self._set_up_for: tuple[tuple[int, int], str, bool] | None = None
        self._last: tuple[Frame, Matte] | None = None

    def segment(self, frame: Frame, tuning: Tuning) -> Matte:
        by_views = frame.baseline_m > 0 and not tuning.use_depth  # then the scan's depth is too
        if self._set_up_for != (frame.size, tuning.method, by_views):
            scan = [_resized(still, frame) for still in self._scan if _same_shape(still, frame)]
            scan = [replace(still, depth=None) if by_views else still for still in scan]
            self._bench = Workbench(self._backend, frame.size, self._stopwatch, scan)
            self._method: Method = start_method(tuning.method, self._bench)
            self._set_up_for = frame.size, tuning.method, by_views
        self._bench.networks = self.networks
        matte = self._method.segment(frame, self._bench.take(frame, tuning), tuning)
        if self._scan and not self._bench.room.scanned:
            self._scan, matte = [], replace(matte, scan_dropped=True)
        self._last = frame, matte
        return matte

    def use_scan(self, frames: Iterable[Frame]) -> None:
        """Take frames of the empty room as exact. None at all forgets the scan."""
        self._scan, self._set_up_for = list(deque(frames, SCAN_FRAMES)), None

    def choose(self, x: float, y: float) -> None:
        """Show only the person at this point (0-1 each way); on the room, choose automatically."""
        if self._last:
            self._bench.clicked = x, y

    def view(self, name: View) -> Array:
        """Explain the last frame as an RGB picture of the frame's shape, for the preview alone."""
        if self._last is None:
            return np.zeros((1, 1, 3), np.uint8)
        return draw(name, *self._last, self._bench)


def _same_shape(still: Frame, frame: Frame) -> bool:
    return abs(still.size[0] / still.size[1] * frame.size[1] / frame.size[0] - 1) < 0.02


def _resized(still: Frame, frame: Frame) -> Frame:
    if still.size == frame.size:
        return still
    scale, lens = frame.size[0] / still.size[0], still.lens
    lens = Lens(lens.fx * scale, lens.fy * scale, lens.cx * scale, lens.cy * scale)
    color = cv2.resize(still.color, frame.size, interpolation=cv2.INTER_AREA)
    return replace(still, color=color, lens=lens, right=None)
