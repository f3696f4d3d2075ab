"""Qt's screen capture, on Windows' own window system."""

import subprocess
import sys
from contextlib import closing

import pytest

from app.errors import UserError
from app.sharing import open_desktop
from app.sharing.desktop import find
from tests.marks import wine_lacks
from tests.pipeline.rig import wait_until

TITLE = "Éditeur de test"
CYAN_BGR = 255, 255, 0
EDITOR = f"""
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget
application = QApplication([])
window = QWidget(windowTitle={TITLE!r}, styleSheet="background: #0ff")
window.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
window.setGeometry(100, 100, 320, 180)
window.show()
application.exec()
"""


@pytest.fixture
def editor(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "windows")
    with subprocess.Popen([sys.executable, "-c", EDITOR]) as process:
        yield process
        process.kill()


@pytest.fixture
def desktop(editor):
    with closing(open_desktop()) as desktop:
        wait_until(lambda: TITLE in [surface.title for surface in desktop.surfaces()], 60)
        yield desktop


def shows_editor(grabber):
    bgra = grabber.grab()
    return bgra is not None and (bgra[..., :3] == CYAN_BGR).all(-1).sum() > 50_000


@wine_lacks("DXGI's desktop duplication")
def test_a_screen_is_captured(desktop):
    grabber = desktop.open(find(desktop.surfaces(), "screen"))
    wait_until(lambda: shows_editor(grabber), 30)


def test_a_window_is_captured_until_it_closes(desktop, editor):
    grabber = desktop.open(find(desktop.surfaces(), "window:éditeur"))
    wait_until(lambda: shows_editor(grabber), 30)
    editor.kill()
    with pytest.raises(UserError, match="has gone"):
        wait_until(lambda: grabber.grab() is grabber, 30)
