"""Colour as the call receives it: I420, BT.601, limited range.

A frame is converted once, on arrival. Every later step reads planes, which vectorise and are half
the size of RGB. A *quad* is the 2x2 pixels that share one U and one V.
"""

from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array, Backend
from gpu_kernels.colors import Color
from gpu_kernels.maths import real, short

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

    def convert(self, rgb: Array, slot: str = "colour") -> Planes:
        # Two pixels are three 16-bit words. Loops over those vectorise far better than over bytes.
        words = self._backend.upload(slot, rgb.reshape(len(rgb), -1).view(np.uint16))
        luma, u, v = self.planes
        self._backend.run(convert_quad, u.shape, words, luma.view(np.uint16), u, v, self.quad_luma)
        return self.planes


def quad_color(luma: Array, u: Array, v: Array, y: int, x: int) -> Color:
    return real(luma[y, x]) - BLACK, real(u[y, x]) - GREY_CHROMA, real(v[y, x]) - GREY_CHROMA


def convert_quad(
    y: int, x: int, words: Array, luma_pairs: Array, u: Array, v: Array, quad_luma: Array
) -> None:
    upper, lower = _convert_pair(words, 2 * y, x), _convert_pair(words, 2 * y + 1, x)
    luma_pairs[2 * y, x], luma_pairs[2 * y + 1, x] = upper[3], lower[3]
    r, g = _quarter(upper[0], lower[0]), _quarter(upper[1], lower[1])
    b = _quarter(upper[2], lower[2])
    quad_luma[y, x] = _luma(r, g, b) >> 8
    u[y, x] = short(short(112 * b) - short(38 * r) - short(74 * g) + 32896) >> 8
    v[y, x] = short(short(112 * r) - short(94 * g) - short(18 * b) + 32896) >> 8


# Each step is cut to 16 bits, or the compiler would work in 64 and take three times as long.
def _convert_pair(words: Array, y: int, x: int) -> tuple[int, int, int, int]:
    """Two pixels' sums of red, green and blue, and their lumas as one little-endian word."""
    r0, g0 = _bytes(words[y, 3 * x])
    b0, r1 = _bytes(words[y, 3 * x + 1])
    g1, b1 = _bytes(words[y, 3 * x + 2])
    lumas = short(short(_luma(r0, g0, b0) >> 8) | short(_luma(r1, g1, b1) & 0xFF00))
    return short(r0 + r1), short(g0 + g1), short(b0 + b1), lumas


def _bytes(word: int) -> tuple[int, int]:
    return short(word & 255), short(word >> 8)


def _quarter(a: int, b: int) -> int:
    return short(short(a + b + 2) >> 2)


def _luma(r: int, g: int, b: int) -> int:
    """In 256ths of a level."""
    return short(short(66 * r) + short(129 * g) + short(25 * b) + 4224)
