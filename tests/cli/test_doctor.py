import ctypes
import os
import platform
import sys
from pathlib import Path

import pytest
from cv2_enumerate_cameras import CameraInfo

from app import v4l2
from app.doctor import devices, software
from app.networks import weights
from app.outputs import loopback
from app.sources.realsense import camera, sdk
from tests.marks import on_linux
from tests.sources.software_camera import Bus, SoftwareCamera


@pytest.fixture(autouse=True)
def bare_debian(tmp_path, monkeypatch):
    monkeypatch.setattr(
        platform, "freedesktop_os_release", lambda: {"ID": "a", "ID_LIKE": "debian"}
    )
    monkeypatch.setattr(loopback, "DEVICES", tmp_path / "video4linux")
    monkeypatch.setattr(devices, "UDEV_FOLDERS", [tmp_path / "udev"])
    monkeypatch.setattr(devices, "USB_DEVICES", tmp_path / "usb")
    monkeypatch.setattr(devices, "KERNEL_MODULES", tmp_path / "modules")


def create(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def told(findings):
    return "\n".join(f"{finding.level}: {finding.text} {finding.cure}" for finding in findings)


def test_it_reports_each_topic_and_changes_nothing(downstage, monkeypatch):
    home = Path(os.environ["DOWNSTAGE_MODELS"]).parent
    before = set(home.rglob("*"))
    status, output, errors = downstage("doctor")
    assert (status, errors, set(home.rglob("*"))) == (1, [], before)
    cures = ("apt install v4l2loopback-dkms", "udev") if sys.platform == "linux" else ("OBS",)
    for words in *cures, "GPU", weights.SELFIE.url:
        assert words in output


def test_a_realsense_on_usb_2_is_noted_and_not_started(downstage, monkeypatch):
    Bus(monkeypatch).plug(slow := SoftwareCamera(usb="2.1"))
    assert "USB 2" in downstage("doctor")[1]
    assert slow.color.get_active_streams() == []


@on_linux
def test_a_module_that_is_only_not_loaded(tmp_path):
    create(tmp_path / "modules" / os.uname().release / "updates/dkms/v4l2loopback.ko.xz")
    said = told(devices.check_virtual_camera())
    assert "not loaded. Run `sudo modprobe v4l2loopback exclusive_caps=1" in said


@on_linux
@pytest.mark.parametrize(
    ("offers", "said"),
    [(2, "ok: Downstage"), (1, "in use now"), (3, "lacks exclusive_caps"), (None, "usermod -aG")],
)
def test_the_state_of_a_loopback_device(tmp_path, monkeypatch, offers, said):
    def capabilities(_):
        if offers is None:
            raise PermissionError
        return offers

    create(tmp_path / "video10")
    monkeypatch.setattr(loopback, "devices", lambda: {str(tmp_path / "video10"): "Downstage"})
    monkeypatch.setattr(v4l2, "capabilities", capabilities)
    assert said in told(devices.check_virtual_camera())


@pytest.mark.parametrize(
    ("name", "said"), [("OBS Virtual Camera", "ok: OBS"), ("X", "Install OBS")]
)
def test_obs_s_camera(monkeypatch, name, said):
    monkeypatch.setattr(devices, "enumerate_cameras", lambda: [CameraInfo(0, name, "", 0, 0, 0)])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        assert said in told(devices.check_virtual_camera())


@on_linux
def test_udev_rules_matter_once_a_realsense_is_plugged_in(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert "note: Its udev rules" in told(devices.check_realsense())
    create(tmp_path / "usb/2-1/product", "Intel(R) RealSense(TM) Depth Camera 435")
    assert "fault: Its udev rules" in told(devices.check_realsense())
    create(tmp_path / "udev/60-librealsense2-udev-rules.rules")
    assert "udev" not in told(devices.check_realsense())


@on_linux
def test_without_libusb_webcams_are_still_listed(tmp_path, monkeypatch):
    create(tmp_path / "pyrealsense2.py", "raise ImportError('libusb-1.0.so.0: not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "pyrealsense2")
    monkeypatch.setattr(camera, "context", sdk.sdk.__wrapped__)
    assert "sudo apt install libusb-1.0-0" in told(devices.check_realsense())
    assert camera.cameras() == []


@on_linux
def test_a_window_that_can_t_open_says_why(downstage, monkeypatch):
    def missing(_):
        raise OSError("libxcb-cursor.so.0: cannot open shared object file")

    for name in "QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(ctypes, "CDLL", lambda path: Path(path).stat())
    assert "no display" in told(software.check_window())
    monkeypatch.setattr(ctypes, "CDLL", missing)
    status, _, (line,) = downstage()
    assert status == 1
    assert "libxcb-cursor.so.0" in line
    assert "apt install" in line
