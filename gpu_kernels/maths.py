"""Small formulas that kernels share.

In a kernel, a float32 times a Python int is a float64: pass whole numbers through `real` first.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from gpu_kernels.backend import Array

real = cast(Callable[[Any], float], np.float32)
# Narrower than Python's int, so that more of them fit in a vector register.
whole = cast(Callable[[Any], int], np.int32)
short = cast(Callable[[Any], int], np.uint16)


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def ramp(value: float, start: float, end: float) -> float:
    """0 at `start`, 1 at `end`, and level beyond them. It may run downhill."""
    return clamp((value - start) / (end - start), 0.0, 1.0)


def mix(a: float, b: float, share_of_b: float) -> float:
    return a + (b - a) * share_of_b


def byte(value: float) -> int:
    return whole(clamp(value, 0.0, 255.0) + 0.5)


def bilinear(plane: Array, y: float, x: float) -> float:
    """Read between the pixels, whose centres lie at whole numbers. The border repeats."""
    last_row, last_column = plane.shape[0] - 1, plane.shape[1] - 1
    y, x = clamp(y, 0.0, real(last_row)), clamp(x, 0.0, real(last_column))
    top, left = max(whole(y), 0), max(whole(x), 0)
    bottom, right = min(top + 1, last_row), min(left + 1, last_column)
    across = x - real(left)
    upper = mix(real(plane[top, left]), real(plane[top, right]), across)
    lower = mix(real(plane[bottom, left]), real(plane[bottom, right]), across)
    return mix(upper, lower, y - real(top))
