"""The capture thread: keeps the chosen source open and hands over its newest frame."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from app import sources
from app.errors import UserError
from app.pipeline.controls import Controls
from app.pipeline.worker import UNTIL_WOKEN_S, Worker
from app.settings import Settings
from app.sources.source import Source
from segmentation.frame import Frame

RETRY_S = 0.5  # leaves a camera 1.5 s to start, of the 2 s within which it should be back
LOOK_FOR_CAMERAS_S = 1.5
USUAL_SIZE, USUAL_FPS = (1280, 720), 30.0


@dataclass(frozen=True, eq=False)
class Feed:
    """One opening of a source. What was learned from another does not hold for it."""

    name: str = ""
    key: str = ""
    size: tuple[int, int] = USUAL_SIZE
    fps: float = USUAL_FPS
    stand_in: bool = False  # the demo, which nobody asked for


@dataclass(frozen=True)
class Captured:
    frame: Frame
    feed: Feed
    arrived_s: float


class Capture(Worker):
    def __init__(self, controls: Controls, deliver: Callable[[Captured], None]) -> None:
        super().__init__("capture")
        self.feed: Feed | None = None  # the latest; None until the first attempt has ended
        self._controls, self._deliver = controls, deliver
        self._source: Source | None = None
        self._frames: Iterator[Frame] = iter(())
        self._opened_with = controls.settings
        self._found: str | None = None
        self._ahead: Frame | None = None
        self._play_s = self._retry_s = self._look_s = self._credit = 0.0

    @property
    def notice(self) -> str:
        source = self._source
        return source.notice if source else ""

    def step(self) -> float:
        settings = self._controls.settings
        if _choice(settings) != _choice(self._opened_with):
            self.close()
            self._opened_with, self._found, self._retry_s, self.problem = settings, None, 0.0, ""
        if self._controls.idle:
            self.close()
            return UNTIL_WOKEN_S
        if settings.away:
            self.close()
            self.feed, self.problem = self.feed or Feed(), ""  # the card needs a size and a rate
            return UNTIL_WOKEN_S
        if (wait_s := self._retry_s - self._controls.clock()) > 0:
            return wait_s
        try:
            return self._read(settings)
        except Exception as error:
            self.report(error)
            self.close()
            self.feed = self.feed or Feed()
            self._retry_s = self._controls.clock() + RETRY_S
            return RETRY_S

    def close(self) -> None:
        source, self._source, self._frames, self._ahead = self._source, None, iter(()), None
        if source is not None:
            with suppress(Exception):  # an unplugged camera may refuse even this
                source.close()

    def _read(self, settings: Settings) -> float:
        clock = self._controls.clock
        if self._look_for_camera(settings) or _mode(settings) != _mode(self._opened_with):
            self.close()
        source = self._source or self._open(settings)
        if _adjustments(settings) != _adjustments(self._opened_with):
            self._opened_with = settings
            source.adjust(settings)
        frame = self._ahead or next(self._frames)
        if not source.live:
            if (wait_s := self._play_s - clock()) > 0:
                self._ahead = frame
                return wait_s
            self._ahead, self._play_s = None, max(self._play_s + 1 / source.fps, clock())
        self.problem = ""
        # Frames beyond the output's rate are dropped here, before they cost anything.
        self._credit += min((settings.fps or source.fps) / source.fps, 1.0)
        if self._credit >= 1 and self.feed:
            self._credit -= 1
            self._deliver(Captured(frame, self.feed, clock()))
        return 0.0

    def _look_for_camera(self, settings: Settings) -> bool:
        """The camera found is kept: when it is unplugged, no other must take its place unasked."""
        if settings.source or self._found or self._controls.clock() < self._look_s:
            return False
        self._found = next((camera.spec for camera in sources.list_cameras()), None)
        self._look_s = self._controls.clock() + LOOK_FOR_CAMERAS_S
        return self._found is not None

    def _open(self, settings: Settings) -> Source:
        spec = settings.source or self._found
        source = self._source = sources.open_source(spec or "demo", settings)
        source.adjust(settings)
        self.feed = Feed(source.name, source.key, source.size, source.fps, not spec)
        self._frames, self._opened_with = _endless(source), settings
        self._play_s, self._credit = self._controls.clock(), 1.0
        logging.getLogger(__name__).info("Opened %s", self.feed)
        return source


def _choice(settings: Settings) -> object:
    return settings.source, settings.calibration


def _mode(settings: Settings) -> object:
    """A camera is opened in the mode that suits these."""
    return settings.size, settings.fps


def _adjustments(settings: Settings) -> object:
    return settings.exposure_ms, settings.white_balance_k, settings.mains


def _endless(source: Source) -> Iterator[Frame]:
    """Play a recording again and again, on a clock that goes on."""
    next_s = 0.0
    while True:
        shift_s = None
        for frame in source.frames():
            if shift_s is None:
                shift_s = next_s - frame.time_s
            next_s = frame.time_s + shift_s + 1 / source.fps
            yield replace(frame, time_s=frame.time_s + shift_s)
        if source.live or shift_s is None:
            raise UserError(f"{source.name} delivers no frames. Check it, or choose another.")
