"""A pyvirtualcam back end that keeps what it is sent."""

import sys
from collections import deque

import cv2
import pyvirtualcam.camera
from pyvirtualcam import PixelFormat
from pyvirtualcam.util import encode_fourcc

from app.outputs import loopback

NATIVE = {"win32": PixelFormat.NV12, "darwin": PixelFormat.UYVY}.get(sys.platform, PixelFormat.I420)


def register_camera(monkeypatch, native=NATIVE, keep=300):
    """Make it the only virtual camera. Returns its class, which holds the last frames sent."""

    sent = deque(maxlen=keep)

    class FakeCamera:
        frames = sent  # RGB
        opened = closed = 0

        def __init__(self, *, width, height, fps, fourcc, device):
            FakeCamera.opened += 1
            self.width, self.height, self.fourcc = width, height, fourcc

        def send(self, frame):
            assert self.fourcc == self.native_fourcc()
            channels, code = {
                PixelFormat.I420: (1, cv2.COLOR_YUV2RGB_I420),
                PixelFormat.NV12: (1, cv2.COLOR_YUV2RGB_NV12),
                PixelFormat.UYVY: (2, cv2.COLOR_YUV2RGB_UYVY),
                PixelFormat.RGBA: (4, cv2.COLOR_RGBA2RGB),
            }[native]
            self.frames.append(cv2.cvtColor(frame.reshape(-1, self.width, channels), code))

        def close(self):
            FakeCamera.closed += 1

        def device(self):
            return "Test Camera"

        def native_fourcc(self):
            return encode_fourcc(native.value)

    monkeypatch.setattr(loopback, "devices", dict)
    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {})
    pyvirtualcam.register_backend("test", FakeCamera)
    return FakeCamera
