"""Stereo matching by the census transform (Zabih and Woodfill, 1994), at twice the grid's size."""

from gpu_kernels.backend import Array
from gpu_kernels.maths import bilinear, real, whole

APRON = 3  # the window's radius
FLAT = 1.0  # in levels: a smaller difference is noise, and sets neither of a neighbour's two bits


def shrink_view(y: int, x: int, luma: Array, view: Array, step_y: float, step_x: float) -> None:
    """`view` has an apron, in which the border repeats."""
    down, across = (real(y - APRON) + 0.5) * step_y - 0.5, (real(x - APRON) + 0.5) * step_x - 0.5
    tall, wide = 0.25 * step_y, 0.25 * step_x
    upper = bilinear(luma, down - tall, across - wide) + bilinear(luma, down - tall, across + wide)
    lower = bilinear(luma, down + tall, across - wide) + bilinear(luma, down + tall, across + wide)
    view[y, x] = 0.25 * (upper + lower)


def census(y: int, x: int, view: Array, codes: Array, indent: int) -> None:
    """Two bits for each of 14 neighbours: whether it is brighter, and whether it is darker."""
    code = _pair(view, y, x, 0, 1) | _pair(view, y, x, 0, 3) << 4 | _pair(view, y, x, 2, 0) << 8
    code |= _pair(view, y, x, 1, 2) << 12 | _pair(view, y, x, 1, -2) << 16
    code |= _pair(view, y, x, 3, 2) << 20 | _pair(view, y, x, 3, -2) << 24
    codes[y, x + max(whole(indent), 0)] = code


def match_codes(y: int, x: int, left: Array, right: Array, costs: Array) -> None:
    """The bits that differ in a cell's four codes. `y` counts each row's disparities in turn.

    `right` is indented by the number of disparities.
    """
    disparities = right.shape[1] - left.shape[1]
    cell_row = max(whole((real(y) + 0.5) / real(disparities)), 0)  # `//` would not vectorise
    row, at = 2 * cell_row, max(whole((cell_row + 1) * disparities - y), 0) + 2 * x
    upper = _differing(left[row, 2 * x], right[row, at])
    upper += _differing(left[row, 2 * x + 1], right[row, at + 1])
    lower = _differing(left[row + 1, 2 * x], right[row + 1, at])
    costs[y, x] = upper + lower + _differing(left[row + 1, 2 * x + 1], right[row + 1, at + 1])


def _pair(view: Array, y: int, x: int, down: int, across: int) -> int:
    """A neighbour and its opposite."""
    own = view[y + APRON, x + APRON]
    ahead = view[y + (APRON + down), x + (APRON + across)]
    return _bits(ahead - own) << 2 | _bits(view[y + (APRON - down), x + (APRON - across)] - own)


def _bits(step: float) -> int:
    return int(step > FLAT) | int(step < -FLAT) << 1


def _differing(a: int, b: int) -> int:
    bits = whole(a ^ b)
    bits = whole(bits - ((bits >> 1) & 0x55555555))
    bits = whole((bits & 0x33333333) + ((bits >> 2) & 0x33333333))
    bits = whole((bits + (bits >> 4)) & 0x0F0F0F0F)
    bits = whole(bits + (bits >> 8))
    return whole((bits + (bits >> 16)) & 0x3F)
