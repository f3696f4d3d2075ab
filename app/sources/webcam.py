"""A plain webcam."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from app import cures, v4l2
from app.errors import UserError
from app.outputs import loopback
from app.settings import Settings
from app.sources.calibration import read_calibration
from app.sources.source import Camera, Source, camera_mode, checked_size
from segmentation.frame import Frame, Lens

# The headless OpenCV has no Media Foundation.
API = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
VIRTUAL_CAMERAS = "OBS Virtual Camera", "Unity Video Capture"  # on Windows and macOS
EXPOSURE_AUTO_PRIORITY = 0x009A0903  # from videodev2.h
COLOR_FORMATS = {"MJPG", "JPEG", "YUYV", "UYVY", "NV12", "NV21", "YU12", "YV12", "RGB3", "BGR3"}
FALLBACK_SIZES = (1280, 720), (960, 540), (848, 480), (640, 480)
RATE_HELD = 0.95  # of the rate asked for

# Read when OpenCV first waits on a camera. By default it gives a silent one 10 s.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")


def cameras() -> list[Camera]:
    return [
        Camera(f"webcam:{name}", name, "webcam", _forbidden(name, device))
        for name, device in _devices().items()
    ]


class Webcam(Source):
    """`webcam` is the first one; `webcam:NAME` and /dev/videoN are certain ones."""

    live = True

    def __init__(self, spec: str, settings: Settings) -> None:
        self.name, device = _find(spec)
        self.key = f"webcam:{self.name}"
        if problem := _forbidden(self.name, device):
            raise UserError(problem)
        size, fps = camera_mode(settings)
        sizes = [size, *(smaller for smaller in FALLBACK_SIZES if smaller < size)]
        if settings.calibration:  # two views side by side, each as it was calibrated
            view_width, height = read_calibration(settings.calibration).size or size
            sizes = [(2 * view_width, height)]
        capture = self._capture = cv2.VideoCapture(device.index, API)
        size, self.fps = _choose_mode(capture, sizes, fps)
        works, first = capture.read()
        if not works:
            self.close()
            privacy = "" if sys.platform == "linux" else f" If none is: {cures.allow_camera()}"
            raise UserError(cures.busy(self.name) + privacy)
        self.size = checked_size((first.shape[1], first.shape[0]), self.name)
        if size != sizes[0]:
            self.notice = (
                f"{self.name} is slow at {sizes[0][0]}x{sizes[0][1]}, so it runs at "
                f"{self.size[0]}x{self.size[1]}. Try another USB port, without a hub."
            )
        if sys.platform == "linux":
            _hold_frame_rate(device.path)

    def frames(self) -> Iterator[Frame]:
        start_s, lens = monotonic(), Lens.usual(*self.size)
        while (read := self._capture.read())[0]:
            yield Frame(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB), monotonic() - start_s, lens)
        raise UserError(cures.stopped(self.name))

    def close(self) -> None:
        self._capture.release()


def _choose_mode(
    capture: cv2.VideoCapture, sizes: list[tuple[int, int]], fps: float
) -> tuple[tuple[int, int], float]:
    """The first size that holds the rate or, if none does, the first of the fastest."""
    rates = {}
    for size in sizes:
        rates[size] = _ask_for(capture, size, fps)
        if rates[size] >= RATE_HELD * fps:
            return size, rates[size]
    size = next(size for size in sizes if rates[size] >= RATE_HELD * max(rates.values()))
    return size, _ask_for(capture, size, fps)


def _ask_for(capture: cv2.VideoCapture, size: tuple[int, int], fps: float) -> float:
    """Returns the rate that the driver grants."""
    # Uncompressed 720p does not fit through USB 2 at 30 frames a second.
    coding = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))]
    mode = [(cv2.CAP_PROP_FRAME_WIDTH, size[0]), (cv2.CAP_PROP_FRAME_HEIGHT, size[1])]
    steps = [*mode, (cv2.CAP_PROP_FPS, fps)]
    # DirectShow forgets the coding at each step. V4L2 fits each step to the coding that is set.
    for name, value in [*steps, *coding] if API == cv2.CAP_DSHOW else [*coding, *steps]:
        capture.set(name, value)
    return rate if 1 <= (rate := capture.get(cv2.CAP_PROP_FPS)) <= 240 else fps


def _devices() -> dict[str, Any]:
    """By name, which outlasts a replug. The second of two alike is `NAME (2)`."""
    seen, devices, virtual = Counter[str](), {}, loopback.devices()
    for device in sorted(enumerate_cameras(API), key=lambda one: (one.path in virtual, one.index)):
        # Downstage must not film its own output.
        own = device.path in virtual and not loopback.is_fed_by_another(device.path)
        if not own and _is_color_camera(device):
            name = str(device.name)
            seen[name] += 1
            devices[name if seen[name] == 1 else f"{name} ({seen[name]})"] = device
    return devices


def _is_color_camera(device: Any) -> bool:
    """On Linux, one camera may also have nodes for depth, infrared and raw data."""
    if sys.platform != "linux":
        return device.name not in VIRTUAL_CAMERAS
    try:
        with Path(device.path).open("rb", 0) as node:
            offers, formats = v4l2.capabilities(node.fileno()), v4l2.capture_formats(node.fileno())
    except OSError:  # it is listed, so that the user hears why it does not open
        return True
    if "Y8I " in formats:  # a RealSense's infrared pair, which comes as UYVY too
        formats.discard("UYVY")
    return bool(formats & COLOR_FORMATS) and not offers & v4l2.NEEDS_MEDIA_CONTROLLER


def _find(spec: str) -> tuple[str, Any]:
    for name, device in _devices().items():
        if spec in ("webcam", f"webcam:{name}") or os.path.realpath(spec) == device.path:
            return name, device
    for device in enumerate_cameras(API):  # a node that is not listed opens by its path
        if os.path.realpath(spec) == device.path:
            return str(device.name), device
    wanted = spec.removeprefix("webcam").removeprefix(":")
    raise UserError(f"The webcam {wanted}".strip() + " is not plugged in. Plug it in.")


def _forbidden(name: str, device: Any) -> str:
    if sys.platform == "linux" and not os.access(device.path, os.R_OK | os.W_OK):
        return f"You may not use {name}. {cures.allow_camera()}"
    return ""


def _hold_frame_rate(path: str) -> None:
    """Many webcams halve their rate in dim light unless told not to. OpenCV has no such setting."""
    with suppress(OSError), Path(path).open("rb", 0) as device:
        v4l2.set_control(device.fileno(), EXPOSURE_AUTO_PRIORITY, 0)
