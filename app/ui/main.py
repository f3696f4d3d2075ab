"""Opens the window on a live session."""

import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from PySide6.QtWidgets import QApplication

from app.pipeline.control import ControlServer
from app.pipeline.session import Session
from app.storage.log import start_log
from app.storage.settings import SettingsStore
from app.ui.model import Model
from app.ui.window import Window

FONT_PX = 13


def open_window(overrides: dict[str, Any]) -> int:
    """Run until the user quits. `overrides` are the settings given on the command line."""
    start_log()
    application = QApplication(["downstage"])
    application.setApplicationName("Downstage")
    application.setDesktopFileName("downstage")
    application.setQuitOnLastWindowClosed(False)
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda heard, _: signals.append(heard))
    with live_window(overrides) as window:
        window.closed.connect(application.exit)
        window.model.ticked.connect(lambda _: application.exit() if signals else None)
        return application.exec()


@contextmanager
def live_window(overrides: dict[str, Any]) -> Iterator[Window]:
    """The window is on screen before the session's threads load anything heavy."""
    QApplication.setStyle("Fusion")
    font = QApplication.font()
    font.setPixelSize(FONT_PX)
    QApplication.setFont(font)
    store = SettingsStore(overrides)
    session = Session(store.settings)
    with closing(Model(session, store)) as model:
        window = Window(model)
        window.show()
        QApplication.processEvents()
        with session, ControlServer(session):
            try:
                yield window
            finally:
                window.hide()
                window.tray.hide()
