"""The virtual camera on a real v4l2loopback device, which DOWNSTAGE_TEST_DEVICE names."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Event, Thread

import cv2
import numpy as np
import pytest
import pyvirtualcam

from app import v4l2
from app.doctor.devices import check_virtual_camera
from app.errors import UserError
from app.outputs import loopback
from app.outputs.virtual_camera import VirtualCamera
from app.picture import Picture
from app.settings import Settings
from app.sources import list_cameras, open_source
from tests.pipeline.rig import wait_until

DEVICE = os.environ.get("DOWNSTAGE_TEST_DEVICE", "")
pytestmark = pytest.mark.skipif(not DEVICE, reason="needs v4l2loopback: see tests/loopback/run")

PATIENCE_S = 240  # the guest is emulated
SIZE = 160, 96
COLORS = np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255], [210, 160, 120]], np.uint8)
BARS = cv2.resize(COLORS[None], SIZE, interpolation=cv2.INTER_NEAREST)
PICTURE = Picture(cv2.cvtColor(BARS, cv2.COLOR_RGB2YUV_I420))
READER = """
import sys, cv2, numpy
works, bgr = cv2.VideoCapture(sys.argv[1], cv2.CAP_V4L2).read()
numpy.save(sys.argv[2], bgr[..., ::-1])
"""


@contextmanager
def sending(picture=PICTURE):
    stop = Event()

    def send():
        while not stop.wait(0.05):
            camera.send(picture)

    with closing(VirtualCamera(SIZE, 30, DEVICE)) as camera:
        camera.send(picture)
        thread = Thread(target=send)
        thread.start()
        try:
            yield camera
        finally:
            stop.set()
            thread.join()


@contextmanager
def call():
    """Gives a function that reads the next picture."""
    capture = cv2.VideoCapture(DEVICE, cv2.CAP_V4L2)
    try:
        yield lambda: capture.read()[1][..., ::-1].astype(int)
    finally:
        capture.release()


def shows_bars(rgb):
    return rgb.shape == BARS.shape and np.abs(rgb[48, 20::40] - COLORS.astype(int)).max() <= 4


@contextmanager
def running_demo():
    command = [sys.executable, "-m", "app", "run", "--source", "demo", "--size", "160x90"]
    command += ["--fps", "5", "--no-model", "--backend", "cpu", "--background", "#0000ff"]
    with subprocess.Popen([*command, "--device", DEVICE], stderr=subprocess.PIPE, text=True) as app:
        try:
            said = next(line for line in app.stderr if "Compiling" not in line)
            assert loopback.devices()[DEVICE] in said
            assert said.startswith("On air")
            yield app
        finally:
            app.kill()


def is_blue(rgb):
    return np.abs(rgb.astype(int) - (0, 0, 255)).max(-1) <= 4


def test_another_program_reads_the_right_colours(tmp_path):
    with sending():
        subprocess.run([sys.executable, "-c", READER, DEVICE, tmp_path / "seen.npy"], check=True)
    assert shows_bars(np.load(tmp_path / "seen.npy"))


def test_it_stops_and_starts_again():
    for _ in range(3):
        with sending(), call() as read:
            assert shows_bars(read())


def test_a_call_that_stays_gets_the_picture_again():
    with ExitStack() as stack:
        with sending(Picture(np.zeros_like(PICTURE.i420))):
            read = stack.enter_context(call())
            assert not shows_bars(read())
        with pytest.raises(UserError, match="still holds the virtual camera at 160x96"):
            VirtualCamera((320, 240), 30, DEVICE)
        with sending():
            wait_until(lambda: shows_bars(read()))


def test_a_second_instance_is_told_the_truth_and_does_no_harm():
    with sending():
        for device in DEVICE, None:
            with pytest.raises(UserError, match="Another Downstage is sending"):
                VirtualCamera(SIZE, 30, device)
        with call() as read:
            assert shows_bars(read())


def test_another_producer_is_left_alone_and_the_device_it_jams_is_freed():
    with pyvirtualcam.Camera(*SIZE, 30, device=DEVICE) as other:
        other.send(BARS)
        with pytest.raises(UserError, match="Another program"):
            VirtualCamera(SIZE, 30, DEVICE)
    with sending(), call() as read:
        assert shows_bars(read())


def test_a_call_counts_as_watching_and_a_probe_does_not(monkeypatch):
    now_s = 1.0
    monkeypatch.setattr(loopback, "monotonic", lambda: now_s)
    with sending() as camera:
        for _ in range(5):
            with Path(DEVICE).open("rb", 0) as probe:
                v4l2.capabilities(probe.fileno())
                assert not camera.watched
            now_s += 0.3
            assert not camera.watched
        with call():
            assert not camera.watched
            now_s += 0.5
            assert camera.watched
        assert not camera.watched


def test_it_serves_as_a_webcam_but_is_not_offered_as_one():
    with sending():
        assert not any(loopback.devices()[DEVICE] in camera.name for camera in list_cameras())
        with closing(open_source(DEVICE, Settings())) as webcam:
            assert (webcam.name, webcam.size) == (loopback.devices()[DEVICE], SIZE)
            assert shows_bars(next(webcam.frames()).color)


def test_a_device_that_another_program_feeds_is_offered_as_a_camera():
    name = loopback.devices()[DEVICE]
    assert name not in [camera.name for camera in list_cameras()]
    with pyvirtualcam.Camera(*SIZE, 30, device=DEVICE) as relay:
        relay.send(BARS)
        assert (name in [camera.name for camera in list_cameras()]) == (name != loopback.LABEL)


def test_a_failing_write_is_noticed():
    with closing(VirtualCamera(SIZE, 30, DEVICE)) as camera, Path("/dev/full").open("wb") as full:
        os.dup2(full.fileno(), camera._claim._descriptor)
        with pytest.raises(UserError, match="takes no pictures"):
            camera.send(PICTURE)


def test_doctor_finds_the_device():
    assert [finding.level for finding in check_virtual_camera() if DEVICE in finding.text] == ["ok"]


def test_run_shows_the_demo_rests_unwatched_and_hangs_up_on_the_backdrop():
    with running_demo() as app:
        assert any("the real camera rests" in line for line in app.stderr)
        with Path(DEVICE).open("rb", 0) as device:

            def read():
                i420 = device.read(160 * 135)
                return i420 and is_blue(Picture(np.frombuffer(i420, "u1").reshape(-1, 160)).rgb())

            def shows_speaker(blue):
                return not blue[70, 70] and blue[:, :30].all()

            wait_until(lambda: shows_speaker(read()))
            app.send_signal(signal.SIGHUP)
            assert app.wait(PATIENCE_S) == 0
            os.set_blocking(device.fileno(), False)
            while (blue := read()) is not None:
                last = blue
            assert last.all()


def test_after_sigkill_the_call_goes_grey_and_it_starts_again():
    with running_demo() as app, call() as read:
        with pytest.raises(UserError, match="Another Downstage is sending"):
            VirtualCamera(SIZE, 30, DEVICE)
        wait_until(lambda: is_blue(read()).any())
        app.kill()
        app.wait()
        wait_until(lambda: np.abs(read() - Picture.plain((160, 90)).rgb()).max() <= 2, 30)
    with sending(), call() as read:
        assert shows_bars(read())
