"""Which device is meant. tests/loopback reads frames from a real one."""

import os
import sys

import cv2
import numpy as np
import pytest
from cv2_enumerate_cameras import CameraInfo

from app import v4l2
from app.errors import UserError
from app.outputs import loopback
from app.settings import Settings
from app.sources import list_cameras, open_source, webcam
from tests.marks import on_linux
from tests.sources.software_camera import Bus, SoftwareCamera

OWN = "Downstage" if sys.platform == "linux" else "OBS Virtual Camera"
NAMES = "Desk Cam", OWN, "Desk Cam", "Intel(R) RealSense(TM) Depth Ca"


@pytest.fixture
def bus(tmp_path, monkeypatch):
    paths = [tmp_path / f"video{index}" for index in range(len(NAMES))]
    devices = [CameraInfo(i, NAMES[i], str(path), None, None, 0) for i, path in enumerate(paths)]
    paths[0].touch()  # the others can't be opened
    monkeypatch.setattr(webcam, "enumerate_cameras", lambda _: devices[::-1])
    if sys.platform == "linux":
        monkeypatch.setattr(loopback, "devices", lambda: {str(paths[1]): OWN})
    return Bus(monkeypatch)


def test_each_camera_is_listed_once_and_our_own_never(bus):
    assert [camera.name for camera in list_cameras()] == ["Desk Cam", "Desk Cam (2)", NAMES[3]]


def test_a_realsense_is_not_listed_as_a_webcam_too(bus):
    bus.plug(SoftwareCamera())
    specs = [camera.spec for camera in list_cameras()]
    assert specs == ["realsense:1001", "webcam:Desk Cam", "webcam:Desk Cam (2)"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("camera", "Another program is using Desk Cam"),
        pytest.param("desk cam (2)", r"You may not use Desk Cam \(2\).*usermod", marks=on_linux),
        ("webcam:Lost Cam", "The webcam Lost Cam is not plugged in"),
        ("realsense", "The RealSense is not plugged in"),
        ("dmeo", "no file, folder or camera called dmeo.*demo, Desk Cam"),
    ],
)
def test_what_is_wrong_is_said(bus, monkeypatch, spec, message):
    unopened = webcam.cv2.VideoCapture()
    monkeypatch.setattr(webcam.cv2, "VideoCapture", lambda *_: unopened)
    with pytest.raises(UserError, match=message):
        open_source(spec, Settings())


@on_linux
def test_only_nodes_with_colour_are_listed(tmp_path, monkeypatch):
    nodes = [
        ("Laptop relay", 1, {"NV12"}),
        ("Idle loopback", 3, {"YUYV"}),
        ("D435", 1, {"Z16 "}),
        ("D435", 1, {"GREY", "UYVY", "Y8I ", "Y12I"}),
        ("Face unlock", 1, {"GREY"}),
        ("Image processor", 1 | v4l2.NEEDS_MEDIA_CONTROLLER, {"BA10", "YUYV"}),
        ("D435", 1, {"YUYV"}),
    ]
    devices = []
    for index, (name, *_) in enumerate(nodes):
        (path := tmp_path / f"video{index}").write_bytes(bytes(index))
        devices.append(CameraInfo(index, name, str(path), None, None, 0))
    monkeypatch.setattr(webcam, "enumerate_cameras", lambda _: devices)
    monkeypatch.setattr(loopback, "devices", lambda: {one.path: one.name for one in devices[:2]})
    monkeypatch.setattr(v4l2, "capabilities", lambda node: nodes[os.fstat(node).st_size][1])
    monkeypatch.setattr(v4l2, "capture_formats", lambda node: nodes[os.fstat(node).st_size][2])
    assert [camera.name for camera in webcam.cameras()] == ["D435", "Laptop relay"]
    assert webcam._find("webcam")[1].index == 6


class Driver:
    """Grants modes as OpenCV's V4L2 and DirectShow back ends do."""

    def __init__(self, api, rates):
        self.api, self.rates, self.coding, self.size = api, rates, "YUYV", [640, 480]

    def set(self, name, value):
        if name == cv2.CAP_PROP_FOURCC:
            self.coding = "MJPG" if "MJPG" in self.rates else "YUYV"
            return
        if self.api == cv2.CAP_DSHOW:
            self.coding = "YUYV"
        if name != cv2.CAP_PROP_FPS:
            self.size[name - cv2.CAP_PROP_FRAME_WIDTH] = value

    def mode(self):
        return min(self.rates[self.coding].items(), key=lambda m: abs(m[0][0] - self.size[0]))

    def get(self, _):
        return self.mode()[1]

    def read(self):
        return True, np.zeros((*self.mode()[0][::-1], 3), np.uint8)


HD, VGA = (1280, 720), (640, 480)


@pytest.mark.parametrize("api", [cv2.CAP_V4L2, cv2.CAP_DSHOW])
@pytest.mark.parametrize(
    ("rates", "size", "fps"),
    [
        ({"YUYV": {HD: 10, VGA: 30}, "MJPG": {HD: 30, VGA: 30}}, HD, 30),
        ({"YUYV": {HD: 10, VGA: 30}}, VGA, 30),
        ({"YUYV": {HD: 25, VGA: 25}}, HD, 25),
    ],
)
def test_rate_goes_before_size(bus, monkeypatch, api, rates, size, fps):
    monkeypatch.setattr(webcam, "API", api)
    monkeypatch.setattr(webcam.cv2, "VideoCapture", lambda *_: Driver(api, rates))
    source = open_source("webcam", Settings())
    assert (source.size, source.fps, "is slow" in source.notice) == (size, fps, size != HD)
