"""Going on air, and every place that shows it: the button, the sign and the tray."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QSystemTrayIcon, QWidget

from app.pipeline.status import Status
from app.settings import NO_EFFECT
from app.ui.model import Model
from app.ui.theme import app_icon, icon
from app.ui.widgets import button, column, holding, label, restyle

START, STOP = "Start virtual camera", "Stop virtual camera"
KEYS = "Ctrl+Return"


class AirButton(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        tip = "Offer the picture to calls as a webcam"
        self._button = button(START, model.toggle_air, "start", tip, KEYS)
        self._button.setObjectName("start")
        self._note = label(style="note", wrap=True)
        self._note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self._button, self._note))
        model.ticked.connect(self._show)

    def _show(self, status: Status) -> None:
        wanted = self._model.session.on_air_wanted
        if (name := STOP if wanted else START) != self._button.accessibleName():
            self._button.setText(f" {name}")
            self._button.setAccessibleName(name)
            self._button.setIcon(icon("stop" if wanted else "start"))
            restyle(self._button, "live", wanted)
        note = "Nothing is sent until you start."
        if status.on_air:
            note = f"In your call, choose “{status.camera_name}”."
        elif self._model.driver_fault:
            note = "The virtual camera needs setting up."
        self._note.setText(note)


def air_sign(model: Model) -> QLabel:
    sign = label("OFF AIR", "air")

    def show(status: Status) -> None:
        sign.setText("● ON AIR" if status.on_air else "OFF AIR")
        if status.recording and not status.paused:
            sign.setText("● ON AIR, RECORDING" if status.on_air else "● RECORDING")
        restyle(sign, "live", sign.text() != "OFF AIR")

    model.ticked.connect(show)
    return sign


def room_sign(model: Model) -> QWidget:
    sign = label("No effect: your room is visible", "exposed")
    sign.setAlignment(Qt.AlignmentFlag.AlignCenter)
    holder = holding(column(sign))  # a widget that is shown with no parent becomes a window
    model.follow(lambda settings: sign.setVisible(settings.background == NO_EFFECT))
    return holder


class Tray(QSystemTrayIcon):
    def __init__(self, model: Model, window: QWidget) -> None:
        super().__init__(app_icon(), window)
        self._model, self._window = model, window
        menu = QMenu(window)
        menu.addAction("Show the window", self._raise_window)
        self._air = menu.addAction(START, model.toggle_air)
        hide = menu.addAction("Hide me", partial(model.toggle, "hidden"))
        away = menu.addAction("Be right back", partial(model.toggle, "away"))
        hide.setCheckable(True)
        away.setCheckable(True)
        menu.addAction("Quit", QApplication.exit)
        self.setContextMenu(menu)
        self.activated.connect(self._clicked)
        model.follow(lambda settings: hide.setChecked(settings.hidden))
        model.follow(lambda settings: away.setChecked(settings.away))
        model.ticked.connect(self._show)
        self.setVisible(self.isSystemTrayAvailable())

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == self.ActivationReason.Trigger:
            self._raise_window()

    def _raise_window(self) -> None:
        self._window.setWindowState(self._window.windowState() & ~Qt.WindowState.WindowMinimized)
        self._window.show()
        self._window.activateWindow()

    def _show(self, status: Status) -> None:
        states = ["ON AIR"] * status.on_air + ["RECORDING"] * bool(status.recording)
        if (
            title := f"Downstage: {', '.join(states)}" if states else "Downstage"
        ) != self.toolTip():
            self._air.setText(STOP if status.on_air else START)
            self.setIcon(app_icon(bool(states)))
            self.setToolTip(title)
            self._window.setWindowIcon(app_icon(bool(states)))
            self._window.setWindowTitle(title)
