"""The Record button, the list of microphones and their level."""

from math import log10

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from app.errors import UserError
from app.pipeline.status import Status
from app.recording.microphone import microphone_names
from app.settings import Settings
from app.ui.fields import Combo
from app.ui.model import Model
from app.ui.theme import icon
from app.ui.widgets import button, column, label, minutes, row, tool

RECORD, STOP = "Record", "Stop recording"
RANGE_DB, LOOK_EVERY_MS = 60, 2000


class Meter(QProgressBar):
    def __init__(self, model: Model) -> None:
        super().__init__(maximum=RANGE_DB, textVisible=False)
        self.setObjectName("meter")
        self.setAccessibleName("Microphone level")
        model.ticked.connect(self._show)

    def _show(self, status: Status) -> None:
        self.setValue(round(min(max(RANGE_DB + 20 * log10(status.level + 1e-9), 0), RANGE_DB)))


class RecordButton(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._meter = model, Meter(model)
        tip = "Record what the call sees, with your voice"
        self._button = button(RECORD, model.toggle_recording, "record", tip, "Ctrl+R")
        self._pause = tool("Pause the recording", self._toggle_pause, "pause")
        self._pause.setCheckable(True)
        self.setLayout(column(line := row(self._button, self._pause), self._meter, spacing=4))
        line.setStretchFactor(self._button, 1)
        model.ticked.connect(self._show)

    def _toggle_pause(self) -> None:
        self._model.attempt(lambda: self._model.session.pause_recording(self._pause.isChecked()))

    def _show(self, status: Status) -> None:
        recording = status.recording is not None
        if (name := STOP if recording else RECORD) != self._button.accessibleName():
            self._button.setAccessibleName(name)
            self._button.setIcon(icon("record-stop" if recording else "record"))
        time = f"  {minutes(status.recorded_s)}" + ", paused" * status.paused
        self._button.setText(f" {name}{time * recording}")
        self._pause.setChecked(status.paused)
        self._pause.setVisible(recording)
        self._meter.setVisible(recording)


class Microphones(QWidget):
    """The microphone is open while this is in view."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._found = model, list[str]()
        self._combo = Combo("Microphone", "The microphone of a recording")
        self._combo.activated.connect(lambda: model.change(microphone=self._combo.currentData()))
        self._looks = QTimer(self, interval=LOOK_EVERY_MS)
        self._looks.timeout.connect(self._look)
        where = label("Recordings go into your Videos folder.", "note", True)
        self.setLayout(column(self._combo, Meter(model), where))
        model.follow(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._model.session.meter(True)
        self._looks.start()
        self._look()

    def hideEvent(self, event: QHideEvent) -> None:
        """Minimising counts too."""
        self._model.session.meter(False)
        self._looks.stop()

    def _look(self) -> None:
        self._model.read(_names, self._list)

    def _list(self, names: list[str]) -> None:
        self._found = names
        self._show(self._model.settings)

    def _show(self, settings: Settings) -> None:
        options: dict[str | None, str] = {None: "The system's microphone"}
        options.update((name, name) for name in self._found)
        options["none"] = "No sound"
        options.setdefault(settings.microphone, str(settings.microphone))
        combo = self._combo
        if list(options.values()) != [combo.itemText(i) for i in range(combo.count())]:
            combo.clear()
            for value, text in options.items():
                combo.addItem(text, value)
        combo.setCurrentIndex(list(options).index(settings.microphone))


def _names() -> list[str]:
    try:
        return microphone_names()
    except UserError:  # the session says it
        return []
