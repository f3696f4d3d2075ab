"""The room scan's life: taken, saved, put to use and dropped."""

from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from app import sources
from app.errors import UserError
from app.settings import Settings
from app.storage import scans
from segmentation.frame import Frame

if TYPE_CHECKING:
    from segmentation.segmenter import Segmenter

SCAN_FRAMES = 8  # enough to average out the noise and to fill flickering depth holes
RECORDING_FRAMES = 30


class Room:
    """Lives on the segmentation thread. Other threads only read it, and set `wish`."""

    def __init__(self) -> None:
        self.wish = ""  # "scan" or "delete", until it is done
        self.scanned = False
        self.notice = ""
        self._loaded: tuple[Segmenter, Path | None] | None = None
        self._frames: list[Frame] = []
        self._saved_as: str | None = None  # the key, if the scan in use is the saved one

    def prepare(self, segmenter: "Segmenter", key: str, frame: Frame, settings: Settings) -> None:
        """Bring the segmenter's scan up to date before it sees `frame`."""
        try:
            if self._loaded != (segmenter, settings.room):
                self._loaded, self._frames = (segmenter, settings.room), []
                self._use(segmenter, [], None)
                if settings.room:
                    self._use(segmenter, recorded_scan(settings.room, settings), None)
                else:
                    self._use(segmenter, scans.load_scan(key), key)
            if self.wish == "scan":
                self._collect(segmenter, key, frame)
            elif self._frames:
                self._frames = []
            if self.wish == "delete":
                self.wish = self.notice = ""
                self._use(segmenter, [], None)
                scans.delete_scan(key)
        except UserError as error:
            self.notice = str(error)

    def dropped(self) -> None:
        """A stale scan would mislead the next start too, so its file goes with it."""
        if self.scanned:
            self.scanned = False
            self.notice = (
                "The room has changed, so its scan was dropped. Scan it again if you like."
            )
            if self._saved_as is not None:
                scans.delete_scan(self._saved_as)

    def _collect(self, segmenter: "Segmenter", key: str, frame: Frame) -> None:
        self._frames.append(frame)
        if len(self._frames) == SCAN_FRAMES:
            frames, self._frames = self._frames, []
            try:
                self._use(segmenter, frames, key)
                self.notice = ""
                scans.save_scan(key, frames)
            finally:
                self.wish = ""

    def _use(self, segmenter: "Segmenter", frames: list[Frame], key: str | None) -> None:
        if frames or self.scanned:
            segmenter.use_scan(frames)
        self.scanned, self._saved_as = bool(frames), key


def recorded_scan(recording: Path, settings: Settings) -> list[Frame]:
    with closing(sources.open_source(str(recording), settings)) as source:
        return list(islice(source.frames(), RECORDING_FRAMES))
