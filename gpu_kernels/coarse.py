"""From the frame to the coarse grid: colour, and the networks' input."""

from gpu_kernels.backend import Array
from gpu_kernels.maths import bilinear, clamp, real, whole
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


def crop_rgb(y: int, x: int, luma: Array, u: Array, v: Array, crop: Array, rgb: Array) -> None:
    """A network's input, 0-1. `crop` is top, left and the two steps in `luma`, then a gain."""
    row, column = crop[0] + (real(y) + 0.5) * crop[2], crop[1] + (real(x) + 0.5) * crop[3]
    light = 1.164 * (bilinear(luma, row - 0.5, column - 0.5) - BLACK)
    scale = real(u.shape[0]) / real(luma.shape[0])
    top = _index(clamp(row * scale, 0.0, real(u.shape[0] - 1)))
    left = _index(clamp(column * scale, 0.0, real(u.shape[1] - 1)))
    blue, red = real(u[top, left]) - GREY_CHROMA, real(v[top, left]) - GREY_CHROMA
    gain = crop[4] / 255.0
    rgb[y, 3 * x] = clamp(gain * (light + 1.596 * red), 0.0, 1.0)
    rgb[y, 3 * x + 1] = clamp(gain * (light - 0.392 * blue - 0.813 * red), 0.0, 1.0)
    rgb[y, 3 * x + 2] = clamp(gain * (light + 2.017 * blue), 0.0, 1.0)


def _index(position: float) -> int:
    return max(whole(position), 0)


def _mean(plane: Array, top: int, bottom: int, left: int, right: int) -> float:
    upper = int(plane[top, left]) + int(plane[top, right])
    return 0.25 * real(whole(upper + int(plane[bottom, left]) + int(plane[bottom, right])))
