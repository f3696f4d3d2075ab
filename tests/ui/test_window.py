"""Tuning, going on air, trouble, and what is remembered."""

import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import pyvirtualcam.camera
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QEnterEvent, QGuiApplication, QTextDocument
from PySide6.QtWidgets import QAbstractButton, QComboBox, QListView, QSlider, QTabWidget, QWidget

from app import cures
from app.doctor.devices import virtual_camera_fault
from app.storage.files import config_folder, make_private, state_folder
from app.storage.scans import scan_path
from app.ui import banner, model, room_scan
from segmentation.methods import METHODS, MethodInfo, Parameter
from tests.pipeline.rig import BACKDROP, SPEAKER, shows_speaker, wait_until
from tests.storage.test_storage import FORMAT_1

Key = Qt.Key


def near(color, other):
    return np.abs(np.subtract(color, other)).max() <= 12


def test_the_margin_slider_changes_the_output(launch, world):
    world.depth_spill_px = 2  # depth's outline is fat, as a real camera's is
    user = launch(background=BACKDROP).go_on_air()
    user.turn_to("Cut-out")
    outputs = []
    for key in (Key.Key_Home, Key.Key_End, Key.Key_Home):
        user.press(key, on="Confidence margin")
        user.speaker_settles()
        outputs.append(user.camera.frames[-1].astype(int))
    by_colour, by_depth, again = outputs
    changed = (np.abs(by_depth - by_colour).max(2) > 30).sum()
    assert changed > 100
    assert (np.abs(again - by_colour).max(2) > 30).sum() < changed / 4


def test_a_view_shows_in_the_preview_alone(user):
    user.wait(lambda: near(user.previews(0.5, 0.8), SPEAKER))
    user.turn_to("Cut-out")
    user.click("Matte")
    user.wait(lambda: user.previews(0.5, 0.8) == (255, 255, 255))
    user.call_sees_color(SPEAKER, at=(86, 96))
    user.click("Decider")
    assert "depth decided" in user.reads()
    user.turn_to("Look")
    user.wait(lambda: near(user.previews(0.5, 0.8), SPEAKER))


def test_start_and_stop(user):
    user.wait(lambda: "ON AIR" in user.reads() and "“Test Camera”" in user.reads())
    user.wait(lambda: "fps" in user.reads() and "CPU" in user.reads())
    assert "ON AIR" in user.window.windowTitle()
    user.press(Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    user.wait(lambda: user.camera.closed and "OFF AIR" in user.reads())
    assert not shows_speaker(user.camera.frames[-1])


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the cure is no command")
def test_a_missing_driver_shows_its_cure_and_the_preview_goes_on(launch, world, monkeypatch):
    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {})
    user = launch(background=BACKDROP)
    user.click("Start virtual camera")
    user.click("Copy commands")
    assert "sudo modprobe v4l2loopback" in QGuiApplication.clipboard().text()
    assert "OFF AIR" in user.reads()
    world.speaker_x = 0.2
    user.wait(lambda: near(user.previews(0.2, 0.8), SPEAKER))


def test_the_source_list_switches_cameras_and_an_unplugged_one_is_named(user, world):
    user.choose("Camera", "Right")
    user.wait(lambda: user.session.status.source_name == "Right")
    world.plugged = False
    user.wait(lambda: "Right is unplugged" in user.reads())
    world.plugged = True
    user.wait(lambda: "unplugged" not in user.reads())
    user.call_sees(shows_speaker)
    assert user.camera.opened == 1


def test_camera_controls_reach_the_camera(user, world):
    user.turn_to("Setup")
    user.press(Key.Key_Home, on="Exposure")
    user.press(Key.Key_End, on="White balance")
    user.choose("Mains", "50 Hz")
    user.wait(lambda: world.adjusted[-1] == (0.5, 6500, "50"))
    user.click("Automatic exposure")
    user.wait(lambda: world.adjusted[-1] == (None, 6500, "50"))


def test_advanced_offers_each_method_with_its_parameters(launch, monkeypatch):
    extra = MethodInfo(METHODS["fusion"].location, "Twin", (Parameter("gain", "Gain", 1, 5, 2),))
    monkeypatch.setitem(METHODS, "twin", extra)
    user = launch()
    user.turn_to("Cut-out")
    user.click("Advanced")
    assert user.find("Method").count() == len(METHODS)
    user.choose("Method", "twin")
    user.press(Key.Key_End, on="Gain")
    assert user.session.settings.tuning.parameters == {"gain": 5}
    user.click("Automatic gain")
    assert user.session.settings.tuning.parameters == {}


def test_scan_the_room_and_delete_the_scan(user, world, monkeypatch):
    user.turn_to("Cut-out")
    monkeypatch.setattr(room_scan, "COUNTDOWN_S", 1000)
    user.click("Scan room")
    assert "1000 Step out" in user.reads()
    user.click("Scan room")
    assert "Step out" not in user.reads()
    world.speaker_x = None
    user.call_sees(lambda rgb: not shows_speaker(rgb))
    monkeypatch.setattr(room_scan, "COUNTDOWN_S", 0.1)
    user.click("Scan room")
    user.wait(lambda: scan_path("left").exists() and "A scan is in use" in user.reads())
    user.click("Delete the room scan")
    user.wait(lambda: not scan_path("left").exists())


def test_each_refused_scan_says_why(user, monkeypatch):
    user.turn_to("Cut-out")
    monkeypatch.setattr(room_scan, "COUNTDOWN_S", 0.1)
    for _ in range(2):
        user.click("Scan room")
        user.wait(lambda: "someone was in the picture" in user.reads())
        user.click("Dismiss")
    assert not scan_path("left").exists()


def test_a_hidden_window_lets_the_camera_go(launch, world):
    user = launch()
    user.wait(lambda: world.open_cameras)
    user.window.hide()
    user.wait(lambda: not world.open_cameras)
    user.window.show()
    user.wait(lambda: world.open_cameras)


def test_changes_are_remembered_and_options_are_not(launch):
    user = launch(opacity=0.5)
    dark = user.window.grab().toImage().pixelColor(2, 2).lightness()
    user.turn_to("Setup")
    user.choose("Theme", "Light")
    user.turn_to("Speaker")
    user.press(Key.Key_Space, on="Keep me in frame")
    user = launch()
    assert user.session.settings.auto_frame and user.session.settings.opacity == 1
    assert user.window.grab().toImage().pixelColor(2, 2).lightness() > dark + 150


@pytest.mark.parametrize("name", ["settings", "presets", "backgrounds"])
def test_a_damaged_file_is_reported(launch, name):
    (make_private(config_folder()) / f"{name}.json").write_text("{")
    user = launch()
    assert f"{name}.json is damaged" in user.reads()
    user.click("Dismiss")
    assert "damaged" not in user.reads()


def test_every_control_has_a_name_and_is_reached_by_tab(launch):
    user = launch()
    tabs = user.window.findChild(QTabWidget)
    for index in range(tabs.count()):
        tabs.setCurrentIndex(index)
        reached = set()
        for _ in range(60):
            user.press(Key.Key_Tab)
            reached.add(user.window.focusWidget())
        for widget in user.window.findChildren(QWidget):
            is_control = isinstance(widget, QAbstractButton | QComboBox | QSlider | QListView)
            if is_control and widget.isVisible() and widget.isEnabled():
                assert widget.accessibleName() and widget.toolTip()
                in_group = isinstance(widget, QAbstractButton) and widget.group()  # by arrows
                assert widget in reached or in_group, widget.accessibleName()


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGTERM")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_the_program_ends_cleanly_on_a_signal(name):
    code = "from app.ui.main import open_window as o; exit(o({'source': 'demo', 'size': '160x90'}))"
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as program:
        try:
            wait_until(lambda: (state_folder() / "control").exists() or program.poll())
        finally:
            program.send_signal(signal.Signals[name])
        assert program.wait(120) == 0
    assert not (state_folder() / "control").exists()


def test_closing_on_air_goes_on_in_the_tray_if_there_is_one(user, qtbot):
    user.window.tray.show()
    with qtbot.assertNotEmitted(user.window.closed):
        user.window.close()
    user.call_sees(shows_speaker)
    user.window.tray.contextMenu().actions()[0].trigger()
    assert user.window.isVisible()
    user.window.tray.hide()
    with qtbot.waitSignal(user.window.closed):
        user.window.close()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the cure is no command")
def test_a_missing_driver_is_said_at_launch(launch, monkeypatch):
    monkeypatch.setattr(model, "_driver_fault", virtual_camera_fault)
    user = launch(model=False)
    user.wait(lambda: "driver is not" in user.reads() and "needs setting up" in user.reads())
    user.click("Copy commands")
    assert "sudo modprobe v4l2loopback" in QGuiApplication.clipboard().text()


def test_a_command_is_shown_in_lines_that_still_run(qapp):
    command = cures.command("sudo apt install v4l2loopback-dkms linux-headers-$(uname -r)")
    document = QTextDocument()
    document.setHtml(banner._marked(f"Run {command}."))
    document.setTextWidth(100)
    lines = ["Run", "sudo apt install v4l2loopback-dkms \\", "  linux-headers-$(uname -r)"]
    assert [line.rstrip() for line in document.toPlainText().splitlines()] == lines
    assert document.size().height() and document.lineCount() == len(lines)


def test_the_window_comes_back_where_it_was(launch):
    window = launch().window
    window.setGeometry(2, 60, 1000, 600)
    place = window.geometry().top(), window.height()  # the test's screen is narrower than it
    window = launch().window
    assert (window.geometry().top(), window.height()) == place == (60, 600)


def test_format_1_keeps_the_places_of_both_windows(launch):
    for name in "window.json", "compact-window.json":
        shutil.copy(FORMAT_1 / name, make_private(config_folder()))
    user = launch()
    assert (user.window.geometry().top(), user.window.height()) == (60, 600)
    user.click("Compact window")
    assert user.window.geometry().getRect()[:3] == (120, 90, 400)


def test_cameras_are_listed_on_a_click_and_not_on_hover(launch, monkeypatch):
    user, looks = launch(source="left"), []
    cameras = user.find("Camera")
    user.wait(lambda: cameras.findText("Right") >= 0)
    monkeypatch.setattr(user.window.model, "read", lambda *job: looks.append(job))
    QGuiApplication.sendEvent(cameras, QEnterEvent(QPointF(), QPointF(), QPointF()))
    cameras.setFocus()
    assert not looks
    cameras.showPopup()
    cameras.hidePopup()
    assert len(looks) == 1
