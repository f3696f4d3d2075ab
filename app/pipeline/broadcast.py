"""The output thread: owns the virtual camera, and decides what the call sees at each instant."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import cv2

from app.outputs.virtual_camera import VirtualCamera
from app.picture import Picture
from app.pipeline.capture import Feed
from app.pipeline.controls import Controls
from app.pipeline.worker import UNTIL_WOKEN_S, Worker

HOLD_S, FADE_S = 0.3, 0.2
IDLE_TICK_S = 0.2  # how soon a call that starts to read is noticed
FEED_POLL_S = 0.05


@dataclass(frozen=True)
class Shot:
    picture: Picture | None  # None: the last one can no longer be trusted
    arrived_s: float = 0.0  # when its frame came from the source
    public: bool = False  # may go on air


class Broadcast(Worker):
    """It keeps its own time, so the call gets the backdrop whatever becomes of the others."""

    def __init__(
        self,
        controls: Controls,
        feed: Callable[[], Feed | None],
        backdrop: Callable[[], Picture | None],
        wake_others: Callable[[], None],
        record: Callable[[Picture, float, float], None],
    ) -> None:
        super().__init__("output")
        self.camera_name = ""  # while on air
        self.recent: deque[tuple[float, float]] = deque(maxlen=30)  # when sent, and how late
        self._controls, self._feed, self._backdrop = controls, feed, backdrop
        self._wake_others, self._record = wake_others, record
        self._camera: VirtualCamera | None = None
        self._inbox: deque[Shot] = deque(maxlen=1)
        self._shot = Shot(None)
        self._shot_s = self._due_s = 0.0
        self.on_free: Callable[[], None] = lambda: None

    @property
    def free(self) -> bool:
        """Composing only while this holds keeps the stage from reusing a picture being sent."""
        return not self._inbox

    def offer(self, shot: Shot) -> None:
        self._inbox.append(shot)
        self.wake()

    def step(self) -> float:
        controls, feed = self._controls, self._feed()
        fresh = bool(self._inbox)
        if fresh:
            self._shot, self._shot_s = self._inbox.pop(), controls.clock()
            self.on_free()
        try:
            self._switch(feed)
            if feed is None:
                return UNTIL_WOKEN_S if controls.idle else FEED_POLL_S
            return self._tick(feed, fresh)
        except Exception as error:
            self.report(error)
            controls.on_air_wanted = False
            self.close()
            return IDLE_TICK_S

    def close(self) -> None:
        """A reader keeps the last picture for good, so that is the backdrop alone."""
        camera, size = self._camera, self._controls.on_air_size
        if camera and size:
            with suppress(Exception):
                camera.send(self._empty_stage(size))
            with suppress(Exception):
                camera.close()
        self._camera, self.camera_name = None, ""
        self._controls.on_air_size, self._controls.watched = None, True
        self._wake_others()

    def _switch(self, feed: Feed | None) -> None:
        controls, settings = self._controls, self._controls.settings
        if self._camera and not controls.on_air_wanted:
            self.close()
        elif feed and controls.on_air_wanted and not self._camera:
            size = controls.output_size(feed.size)
            self._camera = VirtualCamera(size, settings.fps or feed.fps, settings.device)
            controls.on_air_size, self._due_s = size, 0.0
            self._camera.send(self._empty_stage(size))
            self.camera_name = self._camera.name
        if self._camera and self._camera.watched != controls.watched:
            controls.watched = not controls.watched
            self._wake_others()

    def _tick(self, feed: Feed, fresh: bool) -> float:
        controls, shot, now = self._controls, self._shot, self._controls.clock()
        if controls.idle and not self._camera:
            return UNTIL_WOKEN_S
        fps = controls.settings.fps or feed.fps
        period_s = IDLE_TICK_S if controls.idle else min(1 / fps, 1.0)
        # A repeat waits half a period longer, so that it never just precedes a new picture.
        if not fresh and (wait_s := self._due_s + period_s / 2 - now) > 1e-4:
            return wait_s
        self._due_s = min(max(self._due_s, now - period_s), now + period_s / 2) + period_s

        size = controls.output_size(feed.size)
        hold_s = max(HOLD_S, 1.5 / min(fps, feed.fps))
        picture = self._faded(size, (now - self._shot_s - hold_s) / FADE_S)
        if self._camera or controls.recording:
            public = picture if shot.public else self._empty_stage(size)
            if self._camera:
                self._camera.send(public)
            self._record(public, shot.arrived_s if fresh and shot.picture else now, fps)
        if fresh and shot.picture:
            self.recent.append((now, controls.clock() - shot.arrived_s))
        # While frames come, a diagnostic view reaches the preview from the segmentation thread.
        if (preview := controls.preview) and not (controls.view and picture is shot.picture):
            preview(picture)
        return max(self._due_s + period_s / 2 - controls.clock(), 0.0)

    def _faded(self, size: tuple[int, int], gone: float) -> Picture:
        picture = self._shot.picture
        if picture is None or picture.size != size or gone >= 1 or self._controls.settings.away:
            return self._empty_stage(size)
        if gone <= 0:
            return picture
        empty = self._empty_stage(size)
        return Picture(cv2.addWeighted(picture.i420, 1 - gone, empty.i420, gone, 0))

    def _empty_stage(self, size: tuple[int, int]) -> Picture:
        with suppress(Exception):  # a broken stage reports itself where it composes
            if (picture := self._backdrop()) and picture.size == size:
                return picture
        return Picture.plain(size)
