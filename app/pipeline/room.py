"""The room scan's life: taken, saved, put to use, and deleted when the user asks."""

from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from app import sources
from app.errors import UserError
from app.settings import Settings
from app.storage import scans
from segmentation.frame import Frame
from segmentation.matte import Cue, Matte

if TYPE_CHECKING:
    from app.pipeline.processor import Processor

SCAN_FRAMES = 8  # enough to average out the noise and to fill flickering depth holes
RECORDING_FRAMES = 30
MISFIT_S = 3.0  # a lens that is covered for a moment, or a bright start, is not worth a message
DARKEST_ROOM = 8  # mean level of 255; below it, the lens is covered
SET_ASIDE = (
    "The room scan does not fit what the camera sees, so it is set aside until it does. "
    "If the camera has moved, scan the room again."
)


class Room:
    """Lives on the segmentation thread. Other threads read it, set `wish` and clear `problem`."""

    def __init__(self) -> None:
        self.wish = ""  # "scan" or "delete", until it is done
        self.scanned = self.set_aside = False
        self.problem = ""
        self._loaded: tuple[object, Path | None] | None = None
        self._frames: list[Frame] = []
        self._misfit_since_s: float | None = None

    @property
    def notice(self) -> str:
        return self.problem or (SET_ASIDE if self.set_aside else "")

    def prepare(self, processor: Processor, settings: Settings) -> None:
        """Bring the segmenter's scan up to date before it sees a frame."""
        try:
            if self._loaded != (processor.segmenter, settings.room):
                self._loaded, self._frames = (processor.segmenter, settings.room), []
                self._use(processor, [])
                if settings.room:
                    self._use(processor, recorded_scan(settings.room, settings))
                else:
                    self._use(processor, scans.load_scan(processor.camera))
            if self.wish == "delete":
                self.wish = self.problem = ""
                self._use(processor, [])
                scans.delete_scan(processor.camera)
        except UserError as error:
            self.problem = str(error)

    def observe(self, processor: Processor, frame: Frame, matte: Matte) -> None:
        """Take note of what the segmenter has made of a frame."""
        if Cue.SCAN in matte.cues or not self.scanned:
            self._misfit_since_s, self.set_aside = None, False
        elif self._misfit_since_s is None:
            self._misfit_since_s = frame.time_s
        else:
            self.set_aside = frame.time_s - self._misfit_since_s > MISFIT_S
        if self.wish != "scan":
            self._frames = []
            return
        try:
            self._collect(processor, frame, matte)
        except UserError as error:
            self.wish, self.problem, self._frames = "", str(error), []

    def _collect(self, processor: Processor, frame: Frame, matte: Matte) -> None:
        self.problem = ""
        refused = "The room was not scanned" + ", and the last scan stays" * self.scanned
        if matte.speaker.any():
            raise UserError(f"{refused}: someone was in the picture. Step out, and scan again.")
        if frame.color.mean() < DARKEST_ROOM:
            raise UserError(f"{refused}: the picture was black. Uncover the lens, and scan again.")
        self._frames.append(frame)
        if len(self._frames) == SCAN_FRAMES:
            self._use(processor, self._frames)
            scans.save_scan(processor.camera, self._frames)
            self.wish, self._frames = "", []

    def _use(self, processor: Processor, frames: list[Frame]) -> None:
        if frames or self.scanned:
            processor.use_scan(frames)
        self.scanned, self.set_aside, self._misfit_since_s = bool(frames), False, None


def recorded_scan(recording: Path, settings: Settings) -> list[Frame]:
    with closing(sources.open_source(str(recording), settings)) as source:
        return list(islice(source.frames(), RECORDING_FRAMES))
