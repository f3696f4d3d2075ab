"""The sharing thread: keeps the chosen screen or window ready for the stage."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from app import sharing
from app.pipeline.capture import Feed
from app.pipeline.controls import Controls
from app.pipeline.worker import UNTIL_WOKEN_S, Worker
from app.sharing.desktop import Grabber, OutOfSightError, find, framed
from app.stage.geometry import Rect
from app.stage.layout import slide_room
from app.stage.props import Shared
from app.stage.still import Still
from gpu_kernels.backend import Array

FASTEST_FPS, POLL_S = 30.0, 0.05


class Sharing(Worker):
    """A surface is looked for once. If it goes, nothing takes its place until the user asks."""

    def __init__(self, controls: Controls, feed: Callable[[], Feed | None]) -> None:
        super().__init__("sharing")
        self.title = ""
        self.requests = 0  # counts them, so that asking for the same again is a new start
        self._controls, self._feed = controls, feed
        self._opened = ExitStack()
        self._served: object = None
        self._grabber: Grabber | None = None
        self._bgra: Array | None = None
        self._framing: object = None
        self._due_s = 0.0

    def step(self) -> float:
        controls, settings, feed = self._controls, self._controls.settings, self._feed()
        try:
            if (request := (settings.share, self.requests)) != self._served:
                self.close()
                self._served, self.problem = request, ""
                if settings.share:
                    self._open(settings.share)
            if not (settings.share and self._grabber) or controls.idle:
                controls.props.shared = None
                return UNTIL_WOKEN_S
            held = settings.shares_screen and controls.clock() < controls.screen_clear_s
            if feed is None or held:
                return POLL_S
            if (wait_s := self._due_s - controls.clock()) > 0:
                return wait_s
            period_s = 1 / min(settings.fps or feed.fps, FASTEST_FPS)
            self._due_s = max(self._due_s + period_s, controls.clock())
            width, height = controls.output_size(feed.size)
            room = slide_room(settings)
            room_px = room.width * width, room.height * height
            self._renew(self._grabber, settings.share, Rect(*settings.region), room_px)
            return max(self._due_s - controls.clock(), 0.0)
        except OutOfSightError as error:
            self._bgra = controls.props.shared = None
            self.report(error)
            return POLL_S
        except Exception as error:
            self.close()
            self.report(error)
            return UNTIL_WOKEN_S

    def close(self) -> None:
        self._controls.props.shared = self._grabber = self._bgra = None
        self.title = ""
        with suppress(Exception):
            self._opened.close()

    def _open(self, share: str) -> None:
        desktop = self._opened.enter_context(closing(sharing.open_desktop()))
        surface = find(desktop.surfaces(), share)
        self._grabber, self.title = desktop.open(surface), surface.title

    def _renew(self, grabber: Grabber, share: str, region: Rect, room: tuple[float, float]) -> None:
        props = self._controls.props
        if (fresh := grabber.grab()) is not None:
            self._bgra, self.problem = fresh, ""
        reframed = props.shared is None or (region, room) != self._framing
        if self._bgra is not None and (fresh is not None or reframed):
            self._framing = region, room
            props.shared = Shared(share, region, Still.of_rgb(framed(self._bgra, region, room)))
