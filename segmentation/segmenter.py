"""The way into segmentation."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Protocol

import cv2
import numpy as np

from gpu_kernels.backend import Array, Backend
from segmentation.background.model import Background
from segmentation.depth.surfaces import find_surfaces, has_moved
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.matte import Cue, Matte
from segmentation.matting.refiner import Refiner
from segmentation.methods import METHODS
from segmentation.observation import Observation
from segmentation.person.detector import Detection, Detector
from segmentation.person.networks import Networks
from segmentation.stopwatch import Stopwatch
from segmentation.tuning import Tuning
from segmentation.views import View, draw

LONGEST_REST_S = 0.2  # the room is learned, and a doubt runs out, also while all is still
SCAN_FRAMES = 8  # more would hardly lower the noise, and they are kept for a change of method


class Method(Protocol):
    def __init__(
        self, intake: Intake, background: Background, refiner: Refiner, stopwatch: Stopwatch
    ) -> None: ...

    def segment(self, seen: Observation, tuning: Tuning) -> Matte:
        """Also teach the background. Without the method's input, return `refiner.nobody`."""


class Segmenter:
    """For one camera. It learns as frames come, and starts afresh if their size changes."""

    def __init__(self, backend: Backend, stopwatch: Stopwatch | None = None) -> None:
        self._backend, self._stopwatch = backend, stopwatch or Stopwatch()
        self.networks: Networks | None = None  # may be set at any time
        self._detector: Detector | None = None
        self._scan: list[Frame] = []
        self._set_up_for: tuple[tuple[int, int], str, bool] | None = None
        self._click: tuple[float, float] | None = None
        self._observed: tuple[Observation, Tuning] | None = None
        self._unobserved_s = 0.0
        self._last: tuple[Frame, Matte] | None = None

    def segment(self, frame: Frame, tuning: Tuning) -> Matte:
        return self.finish(frame, self.detect(frame, tuning), tuning)

    def detect(self, frame: Frame, tuning: Tuning) -> Detection | None:
        """The first half of `segment`. It may run beside the last frame's `finish`."""
        networks = self.networks if tuning.use_model else None
        if self._detector is None or self._detector.size != frame.size:
            self._detector = Detector(frame.size)
        return self._detector.detect(frame, networks) if networks else None

    def finish(self, frame: Frame, detection: Detection | None, tuning: Tuning) -> Matte:
        by_views = frame.baseline_m > 0 and not tuning.use_depth  # then the scan's depth is too
        if self._set_up_for != (frame.size, tuning.method, by_views):
            self._set_up(frame, tuning.method, by_views)
        grid = self._intake.take(frame, tuning.use_depth)
        self._stopwatch.lap("intake")
        self._unobserved_s += grid.elapsed_s
        if self._last and self._verdicts_hold(grid, detection, tuning):
            matte = self.refiner.follow(self._last[1], grid)
        else:
            seen = self._observe(frame, grid, detection)
            self._observed, self._unobserved_s = (seen, tuning), 0.0
            matte = self._method.segment(seen, tuning)
        self._last = frame, matte
        return matte

    def use_scan(self, frames: Iterable[Frame]) -> None:
        """Take frames of the empty room as exact. None at all forgets the scan."""
        self._scan, self._set_up_for = list(deque(frames, SCAN_FRAMES)), None

    def choose(self, x: float, y: float) -> None:
        """Show only the person at this point (0-1 each way); on the room, choose automatically."""
        self._click = (x, y) if self._last else None

    def view(self, name: View) -> Array:
        """Explain the last frame as an RGB picture of the frame's shape, for the preview alone."""
        if self._last is None:
            return np.zeros((1, 1, 3), np.uint8)
        return draw(name, *self._last, self._backend, self.refiner)

    def _set_up(self, frame: Frame, method: str, by_views: bool) -> None:
        scan = [_resized(still, frame) for still in self._scan if _same_shape(still, frame)]
        scan = [replace(still, depth=None) if by_views else still for still in scan]
        self._intake = Intake(self._backend, frame.size)
        self._background = Background(self._intake, scan)
        self.refiner = Refiner(self._intake, self._background, self._stopwatch)
        module, _, name = METHODS[method].location.rpartition(".")
        kind: type[Method] = getattr(import_module(f"segmentation.{module}"), name)
        self._method = kind(self._intake, self._background, self.refiner, self._stopwatch)
        self._set_up_for, self._observed = (frame.size, method, by_views), None

    def _verdicts_hold(self, grid: Grid, detection: Detection | None, tuning: Tuning) -> bool:
        if self._observed is None or detection is None or self._click:
            return False
        seen, tuned = self._observed
        is_same = detection is seen.detection and tuning == tuned and METHODS[tuning.method].rests
        is_recent = self._unobserved_s < LONGEST_REST_S
        return is_same and is_recent and not (seen.surfaces and has_moved(grid, seen.grid))

    def _observe(self, frame: Frame, grid: Grid, detection: Detection | None) -> Observation:
        surfaces = find_surfaces(grid, frame.imagers_m)
        people = detection.person if detection else np.zeros(grid.shape, np.uint8)
        room = self._background.update(grid, people)
        at_hand = {
            Cue.DEPTH: surfaces,
            Cue.NETWORK: detection,
            Cue.SCAN: self._background.scan_fits,
            Cue.STEREO: self._intake.match,
        }
        cues = frozenset(cue for cue, present in at_hand.items() if present)
        click, self._click = self._click, None
        self._stopwatch.lap("cues")
        return Observation(frame, grid, surfaces, room, detection, cues, self._unobserved_s, click)


def _same_shape(still: Frame, frame: Frame) -> bool:
    return abs(still.size[0] / still.size[1] * frame.size[1] / frame.size[0] - 1) < 0.02


def _resized(still: Frame, frame: Frame) -> Frame:
    if still.size == frame.size:
        return still
    scale, lens = frame.size[0] / still.size[0], still.lens
    lens = replace(lens, **{name: scale * getattr(lens, name) for name in ("fx", "fy", "cx", "cy")})
    color = cv2.resize(still.color, frame.size, interpolation=cv2.INTER_AREA)
    return replace(still, color=color, lens=lens, right=None)
