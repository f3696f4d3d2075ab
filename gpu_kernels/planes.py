"""Colour as the call receives it: I420, BT.601, limited range.

A frame is converted once, on arrival. Every later step reads planes, which vectorise and are half
the size of RGB. A *quad* is the 2x2 pixels that share one U and one V.
"""

from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array, Backend
from gpu_kernels.maths import short

BLACK = 16.0
GREY_CHROMA = 128.0


class Planes(NamedTuple):
    y: Array  # rows x columns, uint8
    u: Array  # half that each way
    v: Array


def new_planes(backend: Backend, shape: tuple[int, ...]) -> Planes:
    return planes_of(backend.zeros((shape[0] * 3 // 2, shape[1]), np.uint8))


def planes_of(i420: Array) -> Planes:
    """View one I420 buffer, 1.5 x rows by columns as OpenCV lays it out, as its three planes."""
    rows, columns = i420.shape[0] * 2 // 3, i420.shape[1]
    chroma = i420[rows:].reshape(2, rows // 2, columns // 2)
    return Planes(i420[:rows], chroma[0], chroma[1])


class Converter:
    """RGB to planes, for frames of one even size."""

    def __init__(self, backend: Backend, shape: tuple[int, ...]) -> None:
        self._backend = backend
        self.planes = new_planes(backend, shape)
        self.quad_luma = backend.zeros(self.planes.u.shape, np.uint8)
        self._wide_chroma = backend.zeros((2, shape[0] // 2, shape[1]), np.uint8)

    def convert(self, rgb: Array, slot: str = "colour") -> Planes:
        # Two passes: a loop that reads RGB two pixels at a time does not vectorise well.
        interleaved = self._backend.upload(slot, rgb.reshape(len(rgb), -1))
        wide = self._wide_chroma
        self._backend.run(convert_column, wide.shape[1:], interleaved, self.planes.y, wide)
        self._backend.run(gather_quad, self.quad_luma.shape, wide, *self.planes, self.quad_luma)
        return self.planes


def convert_column(y: int, x: int, rgb: Array, luma: Array, chroma: Array) -> None:
    r0, g0, b0 = _rgb(rgb, 2 * y, x)
    r1, g1, b1 = _rgb(rgb, 2 * y + 1, x)
    luma[2 * y, x] = _luma(r0, g0, b0)
    luma[2 * y + 1, x] = _luma(r1, g1, b1)
    r, g, b = short(r0 + r1 + 1) >> 1, short(g0 + g1 + 1) >> 1, short(b0 + b1 + 1) >> 1
    chroma[0, y, x] = short(112 * b - 38 * r - 74 * g + 32896) >> 8
    chroma[1, y, x] = short(112 * r - 94 * g - 18 * b + 32896) >> 8


def gather_quad(
    y: int, x: int, chroma: Array, luma: Array, u: Array, v: Array, quad_luma: Array
) -> None:
    u[y, x] = (_pair(chroma[0], y, x) + 1) >> 1
    v[y, x] = (_pair(chroma[1], y, x) + 1) >> 1
    quad_luma[y, x] = (_pair(luma, 2 * y, x) + _pair(luma, 2 * y + 1, x) + 2) >> 2


def _rgb(rgb: Array, y: int, x: int) -> tuple[int, int, int]:
    return int(rgb[y, 3 * x]), int(rgb[y, 3 * x + 1]), int(rgb[y, 3 * x + 2])


def _luma(r: int, g: int, b: int) -> int:
    return short(66 * r + 129 * g + 25 * b + 4224) >> 8


def _pair(plane: Array, y: int, x: int) -> int:
    return int(plane[y, 2 * x]) + int(plane[y, 2 * x + 1])
