"""One picture of a backdrop, converted once to the call's colours."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from app.stage.geometry import Size
from gpu_kernels.backend import Array
from gpu_kernels.planes import Converter, Planes, planes_of

Rgb = tuple[int, int, int]
Color = tuple[float, float, float]  # Y, U, V

# Behind whatever has no backdrop yet, or is transparent.
PLAIN: Rgb = (44, 48, 56)


def yuv(rgb: Rgb) -> Color:
    quad = cv2.cvtColor(np.full((2, 2, 3), rgb, np.uint8), cv2.COLOR_RGB2YUV_I420)
    y, u, v = (float(plane[0, 0]) for plane in planes_of(quad))
    return y, u, v


@dataclass(frozen=True, eq=False)
class Still:
    """It is on the host and never changes. It is the simplest background."""

    i420: Array
    plain: bool = False  # one colour all over

    @classmethod
    def of_rgb(cls, rgb: Array) -> "Still":
        """OpenCV's converter drops three of four pixels' colour, which frays coloured text."""
        from gpu_kernels.cpu import HOST

        planes = Converter(HOST, rgb.shape[:2]).convert(rgb)
        return cls(np.concatenate(planes, axis=None).reshape(-1, rgb.shape[1]))

    @classmethod
    def of_color(cls, rgb: Rgb, size: Size) -> "Still":
        i420 = np.empty((size[1] * 3 // 2, size[0]), np.uint8)
        for plane, value in zip(planes_of(i420), yuv(rgb), strict=True):
            plane[:] = value
        return cls(i420, plain=True)

    @cached_property
    def planes(self) -> Planes:
        return planes_of(self.i420)

    @property
    def size(self) -> Size:
        return self.planes.y.shape[1], self.planes.y.shape[0]

    @cached_property
    def mean(self) -> Color:
        step = max(len(self.planes.u) // 24, 1)
        y, u, v = (float(plane[::step, ::step].mean()) for plane in self.planes)
        return y, u, v

    def advance(self, step_s: float) -> "Still":
        return self

    def close(self) -> None:
        """It holds only memory."""
