"""The live pipeline, as the window and `run` drive it. Once started, nothing here blocks."""

import threading
import time
from collections.abc import Callable
from math import inf
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any, Self

from app.errors import UserError
from app.memory import share_one_heap
from app.picture import Picture
from app.pipeline.broadcast import Broadcast
from app.pipeline.capture import Capture, Captured, Feed
from app.pipeline.controls import Controls, Preview
from app.pipeline.listening import Listening
from app.pipeline.production import Production
from app.pipeline.recorder import Recorder
from app.pipeline.sharing import Sharing
from app.pipeline.status import Status
from app.settings import SMALLEST_REGION, Region, Settings
from app.stage.geometry import Rect
from app.stage.layout import shows_page
from app.stage.office import conversion_notice

if TYPE_CHECKING:
    from app.pipeline.inspection import View
    from app.stage.slides import Slides
    from app.stage.stage import Stage

STALLED_S = 2.0
PUT_AWAY_S = 0.5  # for the desktop to stop showing what the window has hidden
PATIENCE_S = 5.0  # with each thread, on the way out


class Session:
    """capture -> production -> broadcast, each on a thread while the session is entered.

    Sharing feeds the stage from the side. The recorder is fed by broadcast and listening.
    """

    def __init__(self, settings: Settings, clock: Callable[[], float] = time.perf_counter) -> None:
        share_one_heap()
        controls = self._controls = Controls(settings, clock)
        self._changing = threading.RLock()
        self.familiar_deck: Path | None = None  # the user has been told what its conversion loses
        self.capture = Capture(controls, self._deliver)
        self.broadcast = Broadcast(controls, self._feed, self._backdrop, self._wake, self._record)
        self.production: Production = Production(
            controls, self._feed, self.broadcast, self.turn_page
        )
        self.broadcast.on_free = self.production.wake
        self.props, self.sharing = controls.props, Sharing(controls, self._feed)
        self.recorder: Recorder = Recorder(controls, lambda: self.listening.hearing)
        self.listening = Listening(controls, lambda: self.recorder.running, self.recorder.hear)
        self._others = self.capture, self.production, self.sharing, self.listening, self.recorder

    def __enter__(self) -> Self:
        for worker in (*self._others, self.broadcast):
            worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        # The output ends first, while the stage can still give it the backdrop.
        for workers in ((self.broadcast,), self._others):
            for worker in workers:
                worker.stop()
            for worker in workers:
                worker.join(PATIENCE_S)

    @property
    def settings(self) -> Settings:
        return self._controls.settings

    @property
    def stage(self) -> Stage | None:
        processor = self.production.processor
        return processor.stage if processor else None

    @property
    def slides(self) -> Slides | None:
        """The deck that the settings name, once it has opened."""
        slides = stage.slides if (stage := self.stage) else None
        return slides if slides and slides.path == self.settings.slides else None

    def change(self, **changes: Any) -> None:
        """Takes effect on the next frame. Any thread may call it."""
        with self._changing:
            self._controls.settings = self.settings.changed(**changes)
            if "share" in changes:
                self.sharing.requests, self.props.shared = self.sharing.requests + 1, None
        self._wake()

    def turn_page(self, clicks: int) -> None:
        with self._changing:
            if (stage := self.stage) and (slides := stage.slides):
                page, step = slides.turned(self.settings.page, self.settings.step, clicks)
                self.change(page=page, step=step)

    def go_on_air(self) -> None:
        if self.settings.device == "none":
            raise UserError("There is no virtual camera. Start Downstage without --device none.")
        self.broadcast.problem, self._controls.on_air_wanted = "", True
        self._wake()

    def go_off_air(self) -> None:
        self._controls.on_air_wanted = False
        self._wake()

    @property
    def on_air_wanted(self) -> bool:
        return self._controls.on_air_wanted

    def start_recording(self, path: Path | None = None) -> Path:
        """Into a new file, by default in the user's videos."""
        with self._changing:
            path = self.recorder.begin(path)
        self._wake()
        return path

    def pause_recording(self, paused: bool) -> None:
        self.recorder.pause(paused)
        self._wake()

    def stop_recording(self) -> None:
        self.recorder.end()
        self._wake()

    def meter(self, in_view: bool) -> None:
        self._controls.metering = in_view
        self._wake()

    def hold_screen(self, private_on_screen: bool) -> None:
        """While this holds, a screen that is to be shared waits."""
        controls = self._controls
        clear_s = min(controls.screen_clear_s, controls.clock() + PUT_AWAY_S)
        controls.screen_clear_s = inf if private_on_screen else clear_s

    def watch(self, preview: Preview | None, view: View | None = None) -> None:
        """Have each picture, or a diagnostic view of it, handed to `preview`."""
        self._controls.preview, self._controls.view = preview, view
        self._wake()

    def freeze(self, frozen: bool) -> None:
        """Keep the view to one frame, on which the cut-out's settings still act."""
        self._controls.frozen = frozen

    @property
    def drawn_areas(self) -> tuple[Region, ...]:
        """The never-show areas that are saved for this camera."""
        feed = self._feed()
        return self.settings.camera_areas.get(feed.key, ()) if feed else ()

    def draw_area(self, area: Rect) -> None:
        """Never show this part of the camera's upright picture."""
        if processor := self.production.processor:
            area = processor.orientation.in_source(area)
            width, height = (min(max(side, SMALLEST_REGION), 1) for side in area[2:])
            x, y = max(min(area.x, 1 - width), 0), max(min(area.y, 1 - height), 0)
            self.keep_areas((*self.drawn_areas, (x, y, width, height)))

    def keep_areas(self, areas: tuple[Region, ...]) -> None:
        if feed := self._feed():
            with self._changing:
                self.change(camera_areas=self.settings.camera_areas | {feed.key: areas})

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
        take = self.recorder.take
        networks = processor.segmenter.networks if processor else None
        compiled = production.compilations.progress if production.compilations else None
        return Status(
            source_name=feed.name if feed else "",
            stand_in=bool(feed and feed.stand_in),
            camera_name=self.broadcast.camera_name,
            idle=self._controls.idle,
            away=processor.stage.shows_card(self.settings) if processor else self.settings.away,
            fps=(len(recent) - 1) / span_s if span_s else 0.0,
            latency_ms=1000 * median(late_s for _, late_s in recent) if recent else 0.0,
            backend=processor.backend.name if processor else "",
            cues=production.cues if recent else frozenset(),
            quality=networks.quality if networks else "",
            network_device=networks.device if networks else "",
            compiled=compiled,
            scanning=production.room.wish == "scan",
            scanned=production.room.scanned,
            scan_set_aside=production.room.set_aside,
            shared=self.sharing.title,
            recording=take.path if take else None,
            paused=bool(take and take.paused),
            recorded_s=take.length_s if take else 0.0,
            level=self.listening.level,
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
            self.recorder.problem,
            self.listening.problem,
            self.sharing.problem,
            production.problem,
            "The cut-out has stalled, so only the backdrop is shown."
            if stalled and not compiling
            else "",
            "No camera was found, so the call sees only the backdrop. Plug one in, or choose the "
            "demo as the source to send it."
            if feed and feed.stand_in and (self.broadcast.camera_name or self.recorder.take)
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
        self._lend_props()
        self.production.offer(captured)

    def _backdrop(self) -> Picture | None:
        self._lend_props()
        return self.production.backdrop()

    def _lend_props(self) -> None:
        """They outlive a stage, which is made anew for another size."""
        if stage := self.stage:
            stage.use(self.props)

    def _record(self, picture: Picture, seen_s: float, fps: float) -> None:
        settings, slides, chapter = self.settings, self.slides, ""
        if shows_page(settings) and settings.share:
            chapter = "Screen"
        elif shows_page(settings) and slides:
            chapter = f"Slide {min(settings.page, slides.count)}"
        self.recorder.offer(picture, seen_s, fps, chapter)

    def _wake(self) -> None:
        for worker in (*self._others, self.broadcast):
            worker.wake()
