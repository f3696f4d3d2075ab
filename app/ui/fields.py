"""Controls that are each bound to one setting."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider, QStyledItemDelegate, QWidget

from app.settings import Settings
from app.ui.model import Model
from app.ui.widgets import STRETCH, button, column, describe, holding, label, restyle, row

STEPS = 100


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
    """A name and a value over a track. `automatic` is where it rests while the value is None."""

    def __init__(
        self,
        name: str,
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
        self.setLayout(column(title, self._track, spacing=2))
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
    span: tuple[float, float] = (0, 1),
    written: Callable[[float], str] = percent,
    automatic: float | None = None,
) -> Slider:
    widget = Slider(
        name, _tip(setting), span, written, lambda to: model.change(**{setting: to}), automatic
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


def _tip(setting: str) -> str:
    return Settings.model_fields[setting].description or ""
