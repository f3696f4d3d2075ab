import time
from contextlib import ExitStack

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from app.pipeline import rehearsal
from app.ui import model
from app.ui.main import live_window
from tests.outputs.fake_camera import register_camera
from tests.pipeline.rig import BACKDROP, SIZE, World, no_thread_left
from tests.ui.user import User


@pytest.fixture
def world(monkeypatch):
    return World(time.monotonic, time.sleep).install(monkeypatch)


@pytest.fixture
def launch(qtbot, world, monkeypatch):
    """Opens the real window, closing the last one. It must leave no thread or widget behind."""
    camera = register_camera(monkeypatch)
    monkeypatch.setattr(model, "_driver_fault", str)  # the test camera is none that it knows
    monkeypatch.setattr(rehearsal, "compile_ahead", lambda *_: None)

    def discard(window):
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def launch(**overrides):
        opened.close()
        camera.frames.clear()
        opened.callback(lambda: discard(window))
        window = opened.enter_context(live_window({"backend": "cpu", "size": SIZE} | overrides))
        qtbot.waitUntil(window.isActiveWindow)
        return User(qtbot, window, camera)

    with no_thread_left(), ExitStack() as opened:
        yield launch
    assert QApplication.topLevelWidgets() == []


@pytest.fixture
def user(launch):
    """On air, and seen."""
    return launch(background=BACKDROP).go_on_air()
