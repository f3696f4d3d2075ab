"""Views for tuning by eye. They reach the preview alone, and the call goes on meanwhile."""

from dataclasses import replace
from typing import Literal

import cv2
import numpy as np

from app.picture import Picture
from app.pipeline.processor import Processor
from app.settings import Settings
from app.stage.canvas import Canvas
from app.stage.layout import Placement
from app.stage.mapping import Tint
from app.stage.never_show import NeverShow, cells_outside
from app.stage.painter import Painter
from app.stage.still import Still
from gpu_kernels.backend import Array, Backend, open_backend
from gpu_kernels.planes import planes_of
from segmentation import views
from segmentation.frame import Frame
from segmentation.matte import Matte
from segmentation.segmenter import Segmenter

View = views.View | Literal["white", "black", "camera"]

LEVELS = {"white": 255, "black": 0}
RED = np.column_stack([0.35 * np.eye(3), (140, 20, 25)])  # over a never-show area
SETTLING_FRAMES, STEP_S = 20, 1 / 30


class Frozen:
    """One frame, cut out again after each change by a segmenter of its own."""

    def __init__(self, processor: Processor) -> None:
        self.frame, self.orientation = processor.frame, processor.orientation
        # Another back end, as the call's has its upload slots in use.
        self.backend = open_backend("cpu" if processor.backend.name == "cpu" else "cuda")
        self.segmenter, self._never_show = Segmenter(self.backend), NeverShow(self.backend)
        self.segmenter.use_scan(processor.scan)
        self._made_for: object = None
        self._frames_due = 0

    def matte(self, processor: Processor, settings: Settings) -> Matte:
        """The cut-out is steadied over time, so it takes some frames to settle, and then rests."""
        self.segmenter.networks = processor.segmenter.networks
        if (wanted := (settings.tuning, self.segmenter.networks)) != self._made_for:
            self._made_for, self._frames_due = wanted, SETTLING_FRAMES
        if self._frames_due:
            self._frames_due -= 1
            self.frame = replace(self.frame, time_s=self.frame.time_s + STEP_S)
            self._matte = self.segmenter.segment(self.frame, settings.tuning)
        return self._never_show.without(self._matte, processor.areas)


class Inspection:
    def __init__(self) -> None:
        self._frozen: Frozen | None = None
        self._mat_for: object = None

    def draw(
        self, view: View, freeze: bool, processor: Processor, matte: Matte, settings: Settings
    ) -> Array:
        """RGB, in the shape of the upright frame that the processor has just taken."""
        frozen = self._frozen if freeze else None
        if freeze and not (frozen and frozen.orientation == processor.orientation):
            frozen = Frozen(processor)
        self._frozen, seen = frozen, frozen or processor
        if frozen:
            matte = frozen.matte(processor, settings)
        if view == "camera":
            return _with_areas(seen.frame, processor)
        if view == "white" or view == "black":
            return self._on_mat(matte, seen.backend, LEVELS[view])
        return seen.segmenter.view(view)

    def _on_mat(self, matte: Matte, backend: Backend, level: int) -> Array:
        size = matte.alpha.shape[1], matte.alpha.shape[0]
        if self._mat_for != (backend, size, level):
            self._mat_for = backend, size, level
            self._painter, self._canvas = Painter(backend, size), Canvas(backend, size)
            self._mat = planes_of(backend.keep(Still.of_color((level, level, level), size).i420))
        self._painter.scene(self._canvas, self._mat, matte, Placement(), Tint())
        return Picture(*backend.download(self._canvas.i420)).rgb()


def _with_areas(frame: Frame, processor: Processor) -> Array:
    outside = cells_outside(processor.areas, frame.color.shape)
    return cv2.copyTo(frame.color, outside, cv2.transform(frame.color, RED))
