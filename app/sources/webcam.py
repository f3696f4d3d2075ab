"""A plain webcam."""

import os
import struct
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from app import cures
from app.errors import UserError
from app.outputs import loopback
from app.settings import Settings
from app.sources.calibration import read_calibration
from app.sources.source import Camera, Source, camera_mode, checked_size
from segmentation.frame import Frame, Lens

API = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
VIRTUAL_CAMERAS = "OBS Virtual Camera", "Unity Video Capture"
SET_CONTROL, EXPOSURE_AUTO_PRIORITY = 0xC008561C, 0x009A0903  # from videodev2.h

# Read when OpenCV first waits on a camera. By default it gives a silent one 10 s.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")


def cameras() -> list[Camera]:
    """Without those that Downstage sends to: it would film its own output."""
    virtual = loopback.devices()
    return [
        Camera(f"webcam:{name}", name, "webcam", _forbidden(name, device))
        for name, device in _devices().items()
        if device.path not in virtual and device.name not in VIRTUAL_CAMERAS
    ]


class Webcam(Source):
    """`webcam` is the first one; `webcam:NAME` and /dev/videoN are certain ones."""

    live = True

    def __init__(self, spec: str, settings: Settings) -> None:
        self.name, device = _find(spec)
        self.key = f"webcam:{self.name}"
        if problem := _forbidden(self.name, device):
            raise UserError(problem)
        (width, height), fps = camera_mode(settings)
        if settings.calibration:  # two views side by side, each as it was calibrated
            view_width, height = read_calibration(settings.calibration).size or (width, height)
            width = 2 * view_width
        capture = self._capture = cv2.VideoCapture(device.index, API)
        # Uncompressed 720p does not fit through USB 2 at 30 frames a second.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        capture.set(cv2.CAP_PROP_FPS, fps)
        works, first = capture.read()
        if not works:
            self.close()
            privacy = "" if sys.platform == "linux" else f" If none is: {cures.allow_camera()}"
            raise UserError(cures.busy(self.name) + privacy)
        self.size = checked_size((first.shape[1], first.shape[0]), self.name)
        self.fps = rate if 1 <= (rate := capture.get(cv2.CAP_PROP_FPS)) <= 240 else fps
        if sys.platform == "linux":
            _hold_frame_rate(device.path)

    def frames(self) -> Iterator[Frame]:
        start_s, lens = monotonic(), Lens.usual(*self.size)
        while (read := self._capture.read())[0]:
            yield Frame(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB), monotonic() - start_s, lens)
        raise UserError(cures.stopped(self.name))

    def close(self) -> None:
        self._capture.release()


def _devices() -> dict[str, Any]:
    """By name, which outlasts a replug. The second of two alike is `NAME (2)`."""
    seen, devices = Counter[str](), {}
    for device in sorted(enumerate_cameras(API), key=lambda device: device.index):
        name = str(device.name)
        seen[name] += 1
        devices[name if seen[name] == 1 else f"{name} ({seen[name]})"] = device
    return devices


def _find(spec: str) -> tuple[str, Any]:
    if spec == "webcam" and (listed := cameras()):
        spec = listed[0].spec
    for name, device in _devices().items():
        if spec == f"webcam:{name}" or os.path.realpath(spec) == device.path:
            return name, device
    wanted = spec.removeprefix("webcam").removeprefix(":")
    raise UserError(f"The webcam {wanted}".strip() + " is not plugged in. Plug it in.")


def _forbidden(name: str, device: Any) -> str:
    if sys.platform == "linux" and not os.access(device.path, os.R_OK | os.W_OK):
        return f"You may not use {name}. {cures.allow_camera()}"
    return ""


def _hold_frame_rate(path: str) -> None:
    """Many webcams halve their rate in dim light unless told not to. OpenCV has no such setting."""
    import fcntl

    with suppress(OSError), Path(path).open("rb", 0) as device:
        fcntl.ioctl(device, SET_CONTROL, struct.pack("Ii", EXPOSURE_AUTO_PRIORITY, 0))
