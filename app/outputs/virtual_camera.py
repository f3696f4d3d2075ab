"""The camera that a call picks."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import cv2
import numpy as np
import pyvirtualcam
from pyvirtualcam import PixelFormat

from app import cures
from app.errors import UserError
from app.outputs import loopback
from app.outputs.output import Output
from app.picture import Picture
from gpu_kernels.backend import Array
from gpu_kernels.planes import planes_of


def _nv12(picture: Picture) -> Array:
    y, u, v = planes_of(picture.i420)
    return np.concatenate([y, cv2.merge([u, v])], axis=None)


def _uyvy(picture: Picture) -> Array:
    y, u, v = planes_of(picture.i420)
    return cv2.merge([cv2.merge([u, v]).reshape(len(u), -1).repeat(2, 0), y])


# Given another format, pyvirtualcam would convert it while holding the GIL.
NATIVE_FORMATS: dict[PixelFormat, Callable[[Picture], Array]] = {
    PixelFormat.I420: lambda picture: picture.i420,
    PixelFormat.NV12: _nv12,  # OBS on Windows
    PixelFormat.UYVY: _uyvy,  # OBS on macOS
    PixelFormat.RGBA: lambda picture: cv2.cvtColor(picture.i420, cv2.COLOR_YUV2RGBA_I420),  # Unity
}
USUAL_FORMATS = {"win32": PixelFormat.NV12, "darwin": PixelFormat.UYVY}
# CoreVideo pads each row to 64 bytes, and pyvirtualcam leaves a padded picture green.
WIDTH_STEP_PX = {"darwin": 32}


def sendable_size(size: tuple[int, int]) -> tuple[int, int]:
    """The smallest that the virtual camera can send, of this size or larger."""
    return size[0] + -size[0] % WIDTH_STEP_PX.get(sys.platform, 2), size[1] + size[1] % 2


class VirtualCamera:
    def __init__(self, size: tuple[int, int], fps: float, device: str | None = None) -> None:
        self.size = sendable_size(size)
        self._claim = loopback.claim(device)
        output = self._claim or Pyvirtualcam(self.size, fps, device)
        self._output: Output = output
        self.name = output.name  # in the call
        if self._claim:
            with ExitStack() as on_failure:
                on_failure.callback(self.close)
                self._claim.start(self.size)
                on_failure.pop_all()

    def send(self, picture: Picture) -> None:
        self._output.send(picture)

    @property
    def watched(self) -> bool:
        """Whether a call is reading; True where that can't be told. Ask a few times a second."""
        return self._claim.watched() if self._claim else True

    def close(self) -> None:
        self._output.close()


class Pyvirtualcam:
    """Any camera but v4l2loopback's."""

    def __init__(self, size: tuple[int, int], fps: float, device: str | None) -> None:
        open_as = partial(_open, size, fps, device)
        self._camera = open_as(USUAL_FORMATS.get(sys.platform, PixelFormat.I420))
        native = self._camera.native_fmt
        if native != self._camera.fmt and native in NATIVE_FORMATS:
            self._camera.close()
            self._camera = open_as(native)
        self.name: str = self._camera.device

    def send(self, picture: Picture) -> None:
        self._camera.send(NATIVE_FORMATS[self._camera.fmt](picture))

    def close(self) -> None:
        self._camera.close()


def _open(
    size: tuple[int, int], fps: float, device: str | None, form: PixelFormat
) -> pyvirtualcam.Camera:
    try:
        return pyvirtualcam.Camera(*size, fps, fmt=form, device=device)
    except RuntimeError as error:
        reason, cure = "; ".join(str(error).splitlines()), cures.set_up_virtual_camera()
        if sys.platform == "linux":
            raise UserError(f"There is no virtual camera driver. {cure}") from None
        raise UserError(
            f"The virtual camera is in use by another program, or missing ({reason}). {cure}"
        ) from None
