"""Takes one frame through segmenter and stage. The window, run, render and bench all call this."""

from functools import lru_cache
from typing import NamedTuple

import cv2

from app.errors import UserError
from app.extras import missing_for
from app.picture import Picture
from app.settings import Region, Settings
from app.sources.bars import Bars
from app.sources.orientation import Orientation
from app.stage.geometry import WHOLE, Rect
from app.stage.never_show import Areas, NeverShow
from app.stage.stage import Stage
from gpu_kernels.backend import Backend
from segmentation.frame import Frame
from segmentation.matte import Matte
from segmentation.person.detector import Detection
from segmentation.segmenter import SCAN_FRAMES, Segmenter
from segmentation.stopwatch import Stopwatch


class Detected(NamedTuple):
    frame: Frame  # upright
    orientation: Orientation
    detection: Detection | None


class Processor:
    """Frames, scans and never-show areas come as the source has them, and are turned here."""

    def __init__(self, backend: Backend, size: tuple[int, int], live: bool) -> None:
        cv2.setNumThreads(1)  # its pool spins between frames, on cores that the call needs
        self.backend, self.stopwatch = backend, Stopwatch()
        self.stage = Stage(backend, size, live)
        self.camera = ""  # the source's key, under which its never-show areas are saved
        self.orientation = Orientation()
        self.areas: Areas = ()
        self.forget()

    def process(self, frame: Frame, settings: Settings) -> tuple[Picture, Matte]:
        self.stopwatch.start()
        detected = self.detect(frame, settings)
        self.stopwatch.lap("network")
        return self.finish(detected, settings)

    def detect(self, frame: Frame, settings: Settings) -> Detected:
        """The first half of `process`. It may run beside the last frame's `finish`."""
        crop = self._bars.crop(frame) if settings.crop_bars else WHOLE
        orientation = Orientation(int(settings.rotate), settings.flip, crop)
        frame = orientation.frame(frame)
        return Detected(frame, orientation, self.segmenter.detect(frame, settings.tuning))

    def finish(self, detected: Detected, settings: Settings) -> tuple[Picture, Matte]:
        if missing := missing_for(settings.method):
            raise UserError(missing)
        self.stopwatch.start()
        if detected.orientation != self.orientation:
            self.orientation = detected.orientation
            self.use_scan(self._scan)  # which also drops what was learned the other way up
        frame = self.frame = detected.frame
        saved = settings.camera_areas.get(self.camera, ())
        self.areas = _upright(settings.never_show + saved, self.orientation)
        matte = self.segmenter.finish(frame, detected.detection, settings.tuning)
        matte = self._never_show.without(matte, self.areas)
        picture = self.stage.compose(frame, matte, settings, self.areas)
        self.stopwatch.lap("compose")
        return picture, matte

    def use_scan(self, frames: list[Frame]) -> None:
        self._scan = frames[-SCAN_FRAMES:]
        self.scan = [self.orientation.frame(frame) for frame in self._scan]
        self.segmenter.use_scan(self.scan)

    def forget(self) -> None:
        """Start afresh, as for another camera. The stage keeps its backdrop."""
        self.segmenter = Segmenter(self.backend, self.stopwatch)
        self._bars, self._never_show = Bars(), NeverShow(self.backend)
        self.use_scan([])
        self.stage.forget()

    def move_to(self, backend: Backend) -> None:
        """Start afresh on another back end, without a call into the old one."""
        self.stage.move_to(backend)
        self.backend = backend
        self.forget()

    def close(self) -> None:
        self.stage.close()


@lru_cache(1)
def _upright(regions: tuple[Region, ...], orientation: Orientation) -> Areas:
    areas = (orientation.upright(Rect(*region)) for region in regions)
    return tuple(area for area in areas if not area.empty)
