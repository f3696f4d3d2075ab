from contextlib import closing

import cv2
import numpy as np
import pytest
import pyvirtualcam.camera

from app.errors import UserError
from app.outputs import loopback
from app.outputs.virtual_camera import NATIVE_FORMATS, VirtualCamera, sendable_size
from app.picture import Picture
from tests.outputs.fake_camera import register_camera


@pytest.mark.parametrize("platform", ["linux", "win32", "darwin"])
@pytest.mark.parametrize("native", NATIVE_FORMATS)
@pytest.mark.parametrize("size", [(64, 48), (50, 18), (33, 67)])
def test_each_back_end_gets_the_picture_in_its_own_format(monkeypatch, platform, native, size):
    backend = register_camera(monkeypatch, native)
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        camera = VirtualCamera(size, 30)
    with closing(camera):
        rgb = np.random.default_rng(0).integers(0, 256, (*camera.size[::-1], 3), np.uint8)
        picture = Picture(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420))
        camera.send(picture)
        assert (camera.name, camera.watched) == ("Test Camera", True)
    assert np.array_equal(backend.frames[-1], picture.rgb())
    assert backend.opened == backend.closed


@pytest.mark.parametrize(
    ("platform", "cure"), [("linux", "modprobe v4l2loopback exclusive_caps=1"), ("win32", "OBS")]
)
def test_a_missing_driver_comes_with_its_cure(monkeypatch, platform, cure):
    monkeypatch.setattr(loopback, "devices", dict)
    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {})
    with monkeypatch.context() as patch, pytest.raises(UserError, match=cure):
        patch.setattr("sys.platform", platform)
        VirtualCamera((64, 48), 30)


def test_a_real_camera_is_never_written_to(monkeypatch, tmp_path):
    monkeypatch.setattr(loopback, "devices", lambda: {"/dev/video10": "Downstage"})
    with pytest.raises(UserError, match=r"not a virtual camera\. Choose /dev/video10"):
        VirtualCamera((64, 48), 30, str(tmp_path / "video0"))


def test_on_macos_no_row_needs_padding(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "darwin")
        widths = [sendable_size((width, 480))[0] for width in (640, 720, 854, 1280, 1920)]
    assert widths == [640, 736, 864, 1280, 1920]
