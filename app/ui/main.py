"""Opens the window on a live session."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from threading import Event
from typing import Any

from PySide6.QtWidgets import QApplication

from app.pipeline.control import ControlServer
from app.pipeline.session import Session
from app.shortcut import APPLICATION_ID
from app.signals import on_request_to_end
from app.storage.log import start_log
from app.storage.settings import SettingsStore
from app.ui.model import Model
from app.ui.window import Window

FONT_PX = 13


def open_window(overrides: dict[str, Any]) -> int:
    """Run until the user quits. `overrides` are the settings given on the command line."""
    start_log()
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APPLICATION_ID)
    application = QApplication(["downstage"])
    application.setApplicationName("Downstage")
    application.setDesktopFileName("downstage")
    application.setQuitOnLastWindowClosed(False)
    asked_to_end = Event()
    on_request_to_end(asked_to_end.set)
    with ExitStack() as opened:
        window = opened.enter_context(live_window(overrides))
        window.closed.connect(application.exit)
        window.model.ticked.connect(lambda _: application.exit() if asked_to_end.is_set() else None)
        application.aboutToQuit.connect(opened.close)  # at logoff, Windows may not let exec return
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
    session.familiar_deck = None if "slides" in overrides else store.settings.slides
    with closing(Model(session, store)) as model:
        window = Window(model)
        window.show()
        QApplication.processEvents()
        with session, ControlServer(session):
            try:
                yield window
            finally:
                window.presenter.dock()
                window.hide()
                window.tray.hide()
