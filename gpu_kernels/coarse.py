"""From the frame to the coarse grid: colour, depth, and the networks' input."""

from math import sqrt

from gpu_kernels.atomic import keep_largest
from gpu_kernels.backend import Array
from gpu_kernels.maths import clamp, mix, real, whole
from gpu_kernels.planes import BLACK, GREY_CHROMA


def shrink_color(
    y: int, x: int, luma: Array, u: Array, v: Array, color: Array, step_y: float, step_x: float
) -> None:
    """Average four quads spread over the cell, so that 4K costs no more than 720p."""
    top, bottom = _index((real(y) + 0.25) * step_y), _index((real(y) + 0.75) * step_y)
    left, right = _index((real(x) + 0.25) * step_x), _index((real(x) + 0.75) * step_x)
    color[0, y, x] = _mean(luma, top, bottom, left, right) - BLACK
    color[1, y, x] = _mean(u, top, bottom, left, right) - GREY_CHROMA
    color[2, y, x] = _mean(v, top, bottom, left, right) - GREY_CHROMA


def shrink_depth(
    y: int, x: int, depth: Array, nearness: Array, step_y: float, step_x: float, unit_m: float
) -> None:
    """Depth that is aligned already. One sample: a mean across an outline is on neither side."""
    steps = real(depth[_index((real(y) + 0.5) * step_y), _index((real(x) + 0.5) * step_x)])
    nearness[y, x] = 1.0 / (steps * unit_m) if steps > 0.0 else 0.0


def clear(y: int, x: int, plane: Array) -> None:
    plane[y, x] = 0.0


def register_depth(
    y: int, x: int, depth: Array, nearness: Array, projection: Array, stride: int, unit_m: float
) -> None:
    """Throw one raw depth pixel onto the grid, where the nearest wins.

    `projection` (3x4) takes (column z, row z, z, 1) to (cell column z', cell row z', z').
    """
    z = real(depth[y * stride, x * stride]) * unit_m
    column_z, row_z = real(x * stride) * z, real(y * stride) * z
    near = 1.0 / max(_dot(projection, 2, column_z, row_z, z), 1e-3)
    column = _dot(projection, 0, column_z, row_z, z) * near
    row = _dot(projection, 1, column_z, row_z, z) * near
    if z > 0.0 and 0.0 <= row < real(nearness.shape[0]) and 0.0 <= column < real(nearness.shape[1]):
        keep_largest(nearness, _index(row), _index(column), near)


def crop_rgb(y: int, x: int, luma: Array, u: Array, v: Array, crop: Array, rgb: Array) -> None:
    """A network's input, 0-1. `crop` is top, left and the two steps in quads, then a lift."""
    last_row, last_column = real(luma.shape[0] - 1), real(luma.shape[1] - 1)
    top = _index(clamp(crop[0] + (real(y) + 0.25) * crop[2], 0.0, last_row))
    bottom = _index(clamp(crop[0] + (real(y) + 0.75) * crop[2], 0.0, last_row))
    left = _index(clamp(crop[1] + (real(x) + 0.25) * crop[3], 0.0, last_column))
    right = _index(clamp(crop[1] + (real(x) + 0.75) * crop[3], 0.0, last_column))
    light = 1.164 * (_mean(luma, top, bottom, left, right) - BLACK)
    blue, red = real(u[top, left]) - GREY_CHROMA, real(v[top, left]) - GREY_CHROMA
    rgb[y, 3 * x] = _lifted(light + 1.596 * red, crop[4])
    rgb[y, 3 * x + 1] = _lifted(light - 0.392 * blue - 0.813 * red, crop[4])
    rgb[y, 3 * x + 2] = _lifted(light + 2.017 * blue, crop[4])


def _lifted(level: float, lift: float) -> float:
    """Brighten the shadows: a `lift` of 1 is a gamma of one half."""
    share = clamp(level / 255.0, 0.0, 1.0)
    return mix(share, sqrt(share), lift)


def _index(position: float) -> int:
    return max(whole(position), 0)


def _mean(plane: Array, top: int, bottom: int, left: int, right: int) -> float:
    upper = int(plane[top, left]) + int(plane[top, right])
    return 0.25 * real(whole(upper + int(plane[bottom, left]) + int(plane[bottom, right])))


def _dot(matrix: Array, row: int, a: float, b: float, c: float) -> float:
    return real(matrix[row, 0] * a + matrix[row, 1] * b + matrix[row, 2] * c + matrix[row, 3])
