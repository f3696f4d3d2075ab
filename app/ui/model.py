"""The session, as widgets see it: signals out, changes in, and slow work kept off their thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from app.errors import UserError
from app.pipeline.session import Session
from app.pipeline.status import Status
from app.pipeline.worker import explain
from app.settings import Settings
from app.storage.settings import SettingsStore
from segmentation.matte import Cue

TICK_MS, HIDDEN_TICK_MS, SAVE_AFTER_MS = 125, 500, 500
DROPOUT_S = 1.5


class Model(QObject):
    changed = Signal(Settings)  # by a widget, `downstage ctl` or a gesture
    ticked = Signal(Status)
    depth_changed = Signal(bool)  # whether the cut-out has depth
    told = Signal(str)  # something that the user asked for has failed
    _finished = Signal(object)

    def __init__(self, session: Session, store: SettingsStore) -> None:
        super().__init__()
        self.session, self.store, self._announced = session, store, session.settings
        # Apart, so that a slow thumbnail delays no save, and quitting waits for saves alone.
        self._reader = ThreadPoolExecutor(1, "window-reads")
        self._writer = ThreadPoolExecutor(1, "window-writes")
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._ticks = QTimer(self, interval=HIDDEN_TICK_MS)
        self._ticks.timeout.connect(self.tick)
        self._ticks.start()
        self._saving = QTimer(self, singleShot=True, interval=SAVE_AFTER_MS)
        self._saving.timeout.connect(self._save)
        self._has_depth, self._depth_s = True, monotonic()
        self.driver_fault = ""  # as found at launch, until a start shows how things stand
        if session.settings.device != "none":
            self.read(_driver_fault, lambda fault: setattr(self, "driver_fault", fault))

    @property
    def settings(self) -> Settings:
        return self.session.settings

    def change(self, **changes: Any) -> None:
        self.session.change(**changes)
        self._announce()

    def toggle(self, setting: str) -> None:
        self.change(**{setting: not getattr(self.settings, setting)})

    def turn_page(self, step: int) -> None:
        self.session.turn_page(step)
        self._announce()

    def toggle_air(self) -> None:
        session = self.session
        self.attempt(session.go_off_air if session.on_air_wanted else session.go_on_air)

    def toggle_recording(self) -> None:
        session = self.session
        self.attempt(session.stop_recording if session.recorder.take else session.start_recording)

    def attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except UserError as error:
            self.told.emit(str(error))
        self.tick()

    def follow(self, show: Callable[[Settings], object]) -> None:
        """Call `show` now and after each change."""
        show(self.settings)
        self.changed.connect(show)

    def read[T](self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Do `work` on a thread, and hand its result to `then` back on this one."""
        self._reader.submit(work).add_done_callback(lambda done: self._finished.emit((done, then)))

    def write(self, work: Callable[[], object], then: Callable[[], object] = lambda: None) -> None:
        self._writer.submit(work).add_done_callback(
            lambda done: self._finished.emit((done, lambda _: then()))
        )

    def set_visible(self, visible: bool) -> None:
        self._ticks.setInterval(TICK_MS if visible else HIDDEN_TICK_MS)

    def tick(self) -> None:
        self._announce()
        if self.session.on_air_wanted or self.session.broadcast.problem:
            self.driver_fault = ""
        self.ticked.emit(status := self.session.status)
        self._note_depth(status)

    def close(self) -> None:
        self._ticks.stop()
        self._saving.stop()
        self._save()
        self.blockSignals(True)
        self._reader.shutdown(wait=False, cancel_futures=True)
        self._writer.shutdown()

    def _note_depth(self, status: Status) -> None:
        """A moment's drop-out does not rearrange the window."""
        if Cue.DEPTH in status.cues or not status.fps:
            self._depth_s = monotonic()
        has_depth = monotonic() - self._depth_s < DROPOUT_S
        if status.fps and has_depth != self._has_depth:
            self._has_depth = has_depth
            self.depth_changed.emit(has_depth)

    def _announce(self) -> None:
        if (settings := self.settings) is not self._announced:
            self._announced = settings
            self.changed.emit(settings)
            self._saving.start()

    def _save(self) -> None:
        settings = self.settings
        self.write(lambda: self.store.save(settings))

    def _finish[T](self, job: tuple[Future[T], Callable[[T], object]]) -> None:
        done, then = job
        if self.signalsBlocked():
            return
        if isinstance(error := done.exception(), Exception):
            self.told.emit(explain(error))
        else:
            then(done.result())


def _driver_fault() -> str:
    from app.doctor.devices import virtual_camera_fault

    return virtual_camera_fault()
