"""Which device is meant. tests/loopback reads frames from a real one."""

import pytest
from cv2_enumerate_cameras import CameraInfo

from app.errors import UserError
from app.outputs import loopback
from app.settings import Settings
from app.sources import list_cameras, open_source, webcam
from tests.sources.software_camera import Bus, SoftwareCamera

NAMES = "Desk Cam", "Downstage", "Desk Cam", "Intel(R) RealSense(TM) Depth Ca"


@pytest.fixture
def bus(tmp_path, monkeypatch):
    paths = [tmp_path / f"video{index}" for index in range(len(NAMES))]
    devices = [CameraInfo(i, NAMES[i], str(path), None, None, 0) for i, path in enumerate(paths)]
    paths[0].touch()  # the others can't be opened
    monkeypatch.setattr(webcam, "enumerate_cameras", lambda _: devices[::-1])
    monkeypatch.setattr(loopback, "devices", lambda: {str(paths[1]): "Downstage"})
    return Bus(monkeypatch)


def test_each_camera_is_listed_once_and_our_own_never(bus):
    assert [camera.name for camera in list_cameras()] == ["Desk Cam", "Desk Cam (2)", NAMES[3]]
    bus.plug(SoftwareCamera())
    specs = [camera.spec for camera in list_cameras()]
    assert specs == ["realsense:1001", "webcam:Desk Cam", "webcam:Desk Cam (2)"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("camera", "Another program is using Desk Cam"),
        ("desk cam (2)", r"You may not use Desk Cam \(2\).*usermod"),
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
