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
    """Its planes are on the host and never change. It is the simplest background."""

    planes: Planes
    plain: bool = False  # one colour all over

    @classmethod
    def of_rgb(cls, rgb: Array) -> "Still":
        """OpenCV's converter drops three of four pixels' colour, which frays coloured text."""
        from gpu_kernels.cpu import HOST

        return cls(Converter(HOST, rgb.shape[:2]).convert(rgb))

    @classmethod
    def of_color(cls, rgb: Rgb, size: Size) -> "Still":
        shapes = [(size[1] // step, size[0] // step) for step in (1, 2, 2)]
        planes = (
            np.broadcast_to(np.uint8(value), shape)
            for value, shape in zip(yuv(rgb), shapes, strict=True)
        )
        return cls(Planes(*planes), plain=True)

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
