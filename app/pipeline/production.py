"""The segmentation thread: takes the newest frame through the processor."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from app import backends
from app.picture import Picture
from app.pipeline.broadcast import Broadcast, Shot
from app.pipeline.capture import Captured, Feed
from app.pipeline.controls import Controls
from app.pipeline.lull import Lull
from app.pipeline.room import Room
from app.pipeline.weights_loader import WeightsLoader
from app.pipeline.worker import UNTIL_WOKEN_S, Worker
from app.settings import Settings
from gpu_kernels.backend import Backend, BackendError, open_backend
from segmentation.matte import Cue, Matte

if TYPE_CHECKING:
    from app.pipeline.inspection import Inspection
    from app.pipeline.processor import Detected, Processor
    from app.pipeline.rehearsal import Compilations
    from segmentation.segmenter import Segmenter

RETRY_S = 0.25
FEED_POLL_S = 0.05
QUICK_FPS = 40.0  # beyond this, even the light network needs a thread of its own


class Pending(NamedTuple):
    """A frame that is with the network."""

    captured: Captured
    segmenter: Segmenter
    detected: Future[Detected]


class Production(Worker):
    def __init__(
        self,
        controls: Controls,
        feed: Callable[[], Feed | None],
        broadcast: Broadcast,
        turn_page: Callable[[int], None],
    ) -> None:
        super().__init__("segmentation")
        self.processor: Processor | None = None
        self.compilations: Compilations | None = None
        self.weights: WeightsLoader | None = None
        self.room = Room()
        self.click: tuple[float, float] | None = None  # in the camera's picture, until it is used
        self.cues: frozenset[Cue] = frozenset()
        self.lacking = self.backend_problem = ""
        self.busy_since_s: float | None = None
        self._controls, self._feed = controls, feed
        self._broadcast, self._turn_page = broadcast, turn_page
        self._inbox: deque[Captured] = deque(maxlen=1)
        self._network_thread = ThreadPoolExecutor(1, "network")
        self._pending: Pending | None = None
        self._lull = Lull()
        self._learned_from: Feed | None = None
        self._inspection: Inspection | None = None
        self._backend_asked = controls.settings.backend
        self._backend: Backend | None = None
        self._trial: threading.Thread | None = None
        self._has_tried, self._retry_s = False, 0.0

    def offer(self, captured: Captured) -> None:
        if captured.arrived_s >= self._lull.until_s:
            self._inbox.append(captured)
            self.wake()

    def backdrop(self) -> Picture | None:
        processor = self.processor
        return processor.stage.backdrop(self._controls.settings) if processor else None

    def step(self) -> float:
        controls = self._controls
        if not self._broadcast.free:
            return UNTIL_WOKEN_S
        if (wait_s := self._retry_s - controls.clock()) > 0:
            return wait_s
        try:
            return self._produce()
        except Exception as error:
            if not self.stopping:
                self._recover(error)
            return 0.0
        finally:
            self.busy_since_s = self.busy_since_s if self._pending else None

    def close(self) -> None:
        self._network_thread.shutdown(wait=False)
        self._discard_processor()
        for part in (self.weights, self.compilations):
            if part:
                part.close()

    def _produce(self) -> float:
        self._load_weights(self._controls.settings)
        if self.compilations is None:
            self._rehearse()
        if (feed := self._feed()) is None:
            self._drop_pending()
            return UNTIL_WOKEN_S if self._controls.idle else FEED_POLL_S
        processor = self._processor_for(self._controls.output_size(feed.size))
        pending = self._pending
        if pending and not pending.detected.done():
            return UNTIL_WOKEN_S
        # The network starts on the next frame before the last one is finished.
        self._pending = self._begin(processor, self._inbox.pop()) if self._inbox else None
        if pending is None and self._pending and self._pending.detected.done():
            pending, self._pending = self._pending, None
        if pending and pending.captured.feed is feed and pending.segmenter is processor.segmenter:
            if isinstance(error := pending.detected.exception(), Exception):
                self._recover(error, blames_backend=False)
            else:
                self._finish(processor, pending.captured, pending.detected.result())
        return 0.0 if pending else UNTIL_WOKEN_S

    def _begin(self, processor: Processor, captured: Captured) -> Pending:
        self.busy_since_s, settings = self._controls.clock(), self._controls.settings
        if captured.feed is not self._learned_from:
            processor.forget()
            self._inspection = None  # a frozen frame may be another camera's
            self._learned_from, processor.camera = captured.feed, captured.feed.key
        if self.weights:
            self.weights.choose(settings.quality, settings.network_device, captured.feed.fps)
        processor.segmenter.networks = networks = self.weights.networks if self.weights else None
        if networks and (networks.matting or captured.feed.fps > QUICK_FPS):
            detected = self._network_thread.submit(processor.detect, captured.frame, settings)
            detected.add_done_callback(lambda _: self.wake())
        else:  # too quick to be worth a hand-over
            detected = Future()
            detected.set_result(processor.detect(captured.frame, settings))
        return Pending(captured, processor.segmenter, detected)

    def _finish(self, processor: Processor, captured: Captured, detected: Detected) -> None:
        settings = self._controls.settings
        self.room.prepare(processor, settings)
        if click := self.click:
            self.click = None
            processor.segmenter.choose(*click)
        picture, matte = processor.finish(detected, settings)
        public = not captured.feed.stand_in
        self._broadcast.offer(Shot(picture, captured.arrived_s, public))
        self._inspect(processor, matte, settings)
        self.cues, self.lacking, self.problem = matte.cues, matte.lacking, ""
        is_wanted = matte.speaker.any() or self._controls.view or self.room.wish
        self._lull.note(captured.arrived_s, detected.detection, None if is_wanted else picture)
        self.room.observe(processor, captured.frame, matte)
        if processor.stage.page_turn:
            self._turn_page(processor.stage.page_turn)

    def _inspect(self, processor: Processor, matte: Matte, settings: Settings) -> None:
        """A view may show the room, so it bypasses the output thread."""
        from app.pipeline.inspection import Inspection

        controls = self._controls
        if (view := controls.view) and (preview := controls.preview):
            self._inspection = self._inspection or Inspection()
            preview(self._inspection.draw(view, controls.frozen, processor, matte, settings))
        else:
            self._inspection = None

    def _rehearse(self) -> None:
        """While the camera starts. Numba is imported here, so that no window waits for it."""
        from app.pipeline import rehearsal

        self.compilations = rehearsal.Compilations(lambda: self.stopping)
        with suppress(Exception):  # if it matters, a live frame will meet it too, and report it
            if feed := self._feed():  # so that the backdrop shows while kernels compile
                self._processor_for(self._controls.output_size(feed.size))
            rehearsal.compile_ahead(backends.settled(self._controls.settings.backend) or "cpu")

    def _load_weights(self, settings: Settings) -> None:
        if self.weights and (not settings.model or self.weights.folder != settings.models):
            self.weights.close()
            self.weights = None
        if settings.model and not self.weights:
            self.weights = WeightsLoader(settings.models)

    def _processor_for(self, size: tuple[int, int]) -> Processor:
        from app.pipeline.processor import Processor

        asked = self._controls.settings.backend
        if has_verdict := bool(self._trial and not self._trial.is_alive()):
            self._trial = None
        if asked != self._backend_asked or has_verdict:
            self._backend_asked, self._backend, self.backend_problem = asked, None, ""
        backend = self._backend = self._backend or self._open_backend()
        if self.processor is None or self.processor.stage.size != size:
            self._discard_processor()
            self.processor, self._learned_from = Processor(backend, size, live=True), None
        elif self.processor.backend is not backend:
            self.processor.move_to(backend)
        return self.processor

    def _open_backend(self) -> Backend:
        name = backends.settled(self._backend_asked)
        if name is None and not self._has_tried:
            self._trial = threading.Thread(target=backends.try_gpu, name="GPU trial", daemon=True)
            self._has_tried, self.backend_problem = True, backends.ON_TRIAL
            self._trial.start()
        try:
            return open_backend(name or "cpu")
        except BackendError as error:
            self.backend_problem = str(error)
            return open_backend("cpu")

    def _recover(self, error: Exception, blames_backend: bool = True) -> None:
        """Trust nothing that the failed step may have left half-written."""
        self._broadcast.offer(Shot(None))
        self._learned_from, self.cues = None, frozenset()
        self._drop_pending()
        if blames_backend and self._backend and self._backend.name != "cpu":
            logging.getLogger(__name__).warning("The GPU failed", exc_info=error)
            self._backend = open_backend("cpu")
            self.backend_problem = "The GPU failed, so the CPU has taken over."
        else:
            self.report(error)
            self._retry_s = self._controls.clock() + RETRY_S

    def _drop_pending(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            wait([pending.detected])  # so that two frames are never with the network at once

    def _discard_processor(self) -> None:
        processor, self.processor = self.processor, None
        if processor:
            processor.close()
