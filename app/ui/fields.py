"""Controls that are each bound to one setting."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSlider, QStyledItemDelegate, QWidget

from app.settings import Settings
from app.ui.model import Model
from app.ui.widgets import (
    STRETCH,
    ask_for_path,
    button,
    column,
    describe,
    holding,
    label,
    restyle,
    row,
    tool,
)

STEPS = 100
TYPING_PAUSE_MS = 1500


def percent(share: float) -> str:
    return f"{share:.0%}"


class Combo(QComboBox):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=8)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores style sheets
        describe(self, name, tip)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the panel, and changes nothing in passing."""
        event.ignore()


class Track(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QWidget):
    """A name and a value, a track, and a line on what it does.

    `automatic` is where it rests while the value is None.
    """

    def __init__(
        self,
        name: str,
        note: str,
        tip: str,
        span: tuple[float, float],
        written: Callable[[float], str],
        moved: Callable[[float | None], object],
        automatic: float | None = None,
    ) -> None:
        super().__init__()
        self._low, self._step = span[0], (span[1] - span[0]) / STEPS
        self._written, self._automatic = written, automatic
        self._track, self._value = Track(Qt.Orientation.Horizontal), label(style="note")
        self._track.setRange(0, STEPS)
        self._track.valueChanged.connect(lambda: moved(self._position()))
        describe(self._track, name, tip)
        self._auto = button(
            "Auto", lambda: moved(None if self._auto.isChecked() else self._position())
        )
        describe(self._auto, f"Automatic {name.lower()}")
        self._auto.setObjectName("auto")
        self._auto.setCheckable(True)
        title = row(label(name), STRETCH, self._value, self._auto)
        self.note = label(note, "note", wrap=True)
        self.setLayout(column(title, self._track, self.note, spacing=2))
        self._auto.setVisible(automatic is not None)

    def show_value(self, value: float | None) -> None:
        position = (self._automatic or 0) if value is None else value
        with QSignalBlocker(self._track):
            self._track.setValue(round((position - self._low) / self._step))
        self._value.setText("" if value is None else self._written(value))
        self._auto.setChecked(value is None)
        restyle(self._track, "automatic", value is None)

    def _position(self) -> float:
        return round(self._low + self._track.value() * self._step, 6)


def slider(
    model: Model,
    setting: str,
    name: str,
    note: str,
    span: tuple[float, float] = (0, 1),
    written: Callable[[float], str] = percent,
    automatic: float | None = None,
) -> Slider:
    widget = Slider(
        name,
        note,
        _tip(setting),
        span,
        written,
        lambda to: model.change(**{setting: to}),
        automatic,
    )
    model.follow(lambda settings: widget.show_value(getattr(settings, setting)))
    return widget


def switch(model: Model, setting: str, name: str) -> QCheckBox:
    widget = QCheckBox(name)
    describe(widget, name, _tip(setting))
    widget.clicked.connect(lambda on: model.change(**{setting: on}))
    model.follow(lambda settings: widget.setChecked(getattr(settings, setting)))
    return widget


def choice(model: Model, setting: str, name: str, options: Mapping[Any, str]) -> QWidget:
    combo, values = Combo(name, _tip(setting)), list(options)
    combo.addItems(list(options.values()))
    combo.setFixedWidth(164)
    combo.activated.connect(lambda index: model.change(**{setting: values[index]}))

    def show(settings: Settings) -> None:
        value = getattr(settings, setting)
        if value not in values:  # from the command line
            values.append(value)
            combo.addItem("x".join(map(str, value)) if isinstance(value, tuple) else f"{value:g}")
        combo.setCurrentIndex(values.index(value))

    model.follow(show)
    return holding(row(label(name), STRETCH, combo))


def text(model: Model, setting: str, name: str, longest: int) -> QLineEdit:
    """It takes effect on Enter or after a pause, so that the call does not watch the typing."""
    widget = QLineEdit(placeholderText=name, maxLength=longest)
    describe(widget, name, _tip(setting))
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def commit() -> None:
        if widget.isModified():
            widget.setModified(False)
            model.change(**{setting: widget.text()})

    def show(settings: Settings) -> None:
        value = getattr(settings, setting)
        if not widget.isModified() and widget.text().split() != value.split():
            widget.setText(value)

    pause = QTimer(widget, singleShot=True, interval=TYPING_PAUSE_MS)
    pause.timeout.connect(commit)
    widget.textEdited.connect(lambda: pause.start())
    widget.editingFinished.connect(commit)
    widget.returnPressed.connect(widget.clearFocus)  # or the talk's keys would be typed into it
    model.follow(show)
    return widget


def file(model: Model, setting: str, name: str, suffixes: tuple[str, ...]) -> QWidget:
    def choose(path: Path | None) -> None:
        model.change(**{setting: path})

    def show(settings: Settings) -> None:
        path = getattr(settings, setting)
        short = path and pick.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 170)
        pick.setText(f" {short.replace('&', '&&') if path else name + '…'}")
        remove.setVisible(path is not None)

    pick = button(name, lambda: ask_for_path(pick, name, suffixes, choose), "file", _tip(setting))
    remove = tool(f"Remove the {name.lower()}", lambda: choose(None), "close")
    widget = holding(row(pick, remove))
    model.follow(show)
    return widget


def _tip(setting: str) -> str:
    return Settings.model_fields[setting].description or ""
