"""The live pipeline, as the window and `run` drive it. Once started, nothing here blocks."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any, Self

from app.pipeline.broadcast import Broadcast
from app.pipeline.capture import Capture, Captured, Feed
from app.pipeline.controls import Controls, Preview
from app.pipeline.production import Production
from app.pipeline.status import Status
from app.settings import Settings
from app.stage.office import conversion_notice

if TYPE_CHECKING:
    from app.stage.stage import Stage
    from segmentation.segmenter import View

STALLED_S = 2.0
PATIENCE_S = 5.0  # with each thread, on the way out


class Session:
    """capture -> production -> broadcast, each on a thread while the session is entered."""

    def __init__(self, settings: Settings, clock: Callable[[], float] = time.perf_counter) -> None:
        controls = self._controls = Controls(settings, clock)
        self._changing = threading.RLock()
        self.familiar_deck: Path | None = None  # the user has been told what its conversion loses
        self.capture = Capture(controls, self._deliver)
        self.broadcast = Broadcast(
            controls, self._feed, lambda: self.production.backdrop(), self._wake
        )
        self.production: Production = Production(
            controls, self._feed, self.broadcast, self.turn_page
        )
        self.broadcast.on_free = self.production.wake

    def __enter__(self) -> Self:
        for worker in (self.capture, self.production, self.broadcast):
            worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        # The output ends first, while the stage can still give it the backdrop.
        for workers in ((self.broadcast,), (self.capture, self.production)):
            for worker in workers:
                worker.stop()
            for worker in workers:
                worker.join(PATIENCE_S)

    @property
    def settings(self) -> Settings:
        return self._controls.settings

    @property
    def stage(self) -> "Stage | None":
        processor = self.production.processor
        return processor.stage if processor else None

    def change(self, **changes: Any) -> None:
        """Takes effect on the next frame. Any thread may call it."""
        with self._changing:
            self._controls.settings = self.settings.changed(**changes)
        self._wake()

    def turn_page(self, step: int) -> None:
        with self._changing:
            if (stage := self.stage) and (slides := stage.slides):
                pages = slides.count
                self.change(page=min(max(min(self.settings.page, pages) + step, 1), pages))

    def go_on_air(self) -> None:
        self.broadcast.problem, self._controls.on_air_wanted = "", True
        self._wake()

    def go_off_air(self) -> None:
        self._controls.on_air_wanted = False
        self._wake()

    @property
    def on_air_wanted(self) -> bool:
        return self._controls.on_air_wanted

    def watch(self, preview: Preview | None, view: "View | None" = None) -> None:
        """Have each picture, or a diagnostic view of it, handed to `preview`."""
        self._controls.preview, self._controls.view = preview, view
        self._wake()

    def choose(self, x: float, y: float) -> None:
        """Show only the person at this point of the camera's picture, 0-1 each way."""
        self.production.click = x, y

    def scan_room(self) -> None:
        """Take the next few frames as the empty room, and save them for this camera."""
        self.production.room.wish = "scan"

    def cancel_scan(self) -> None:
        """Also takes back what was said of the last attempt."""
        self.production.room.wish = self.production.room.problem = ""

    def delete_scan(self) -> None:
        self.production.room.wish = "delete"

    @property
    def status(self) -> Status:
        production, now = self.production, self._controls.clock()
        feed, processor = self._feed(), production.processor
        recent = [sent for sent in self.broadcast.recent.copy() if now - sent[0] < STALLED_S]
        span_s = recent[-1][0] - recent[0][0] if recent else 0.0
        compiled = production.compilations.progress if production.compilations else None
        return Status(
            source_name=feed.name if feed else "",
            stand_in=bool(feed and feed.stand_in),
            camera_name=self.broadcast.camera_name,
            idle=self._controls.idle,
            fps=(len(recent) - 1) / span_s if span_s else 0.0,
            latency_ms=1000 * median(late_s for _, late_s in recent) if recent else 0.0,
            backend=processor.backend.name if processor else "",
            cues=production.cues if recent else frozenset(),
            quality=production.quality,
            compiled=compiled,
            scanning=production.room.wish == "scan",
            scanned=production.room.scanned,
            scan_set_aside=production.room.set_aside,
            source_problem=self.capture.problem,
            camera_problem=self.broadcast.problem,
            problems=self._problems(compiling=compiled is not None),
        )

    def _problems(self, compiling: bool) -> tuple[str, ...]:
        production, feed, stage = self.production, self._feed(), self.stage
        since_s, weights = production.busy_since_s, production.weights
        slides = stage.slides if stage else None
        stalled = since_s is not None and self._controls.clock() - since_s > STALLED_S
        problems = (
            self.broadcast.problem,
            self.capture.problem,
            production.problem,
            "The cut-out has stalled, so only the backdrop is shown."
            if stalled and not compiling
            else "",
            "No camera was found, so the call sees only the backdrop. Plug one in, or choose the "
            "demo as the source to send it."
            if feed and feed.stand_in and self.broadcast.camera_name
            else "",
            production.lacking,
            stage.problem if stage else "",
            production.backend_problem,
            production.room.notice,
            slides.notice if slides else "",
            conversion_notice(slides.path) if slides and slides.path != self.familiar_deck else "",
            self.capture.notice,
            weights.problem if weights else "",
        )
        return tuple(filter(None, problems))

    def _feed(self) -> Feed | None:
        return self.capture.feed

    def _deliver(self, captured: Captured) -> None:
        self.production.offer(captured)

    def _wake(self) -> None:
        for worker in (self.capture, self.production, self.broadcast):
            worker.wake()
