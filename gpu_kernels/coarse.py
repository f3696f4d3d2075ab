"""From the frame to the coarse grid."""

from gpu_kernels.backend import Array
from gpu_kernels.maths import real, whole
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


def _index(position: float) -> int:
    return max(whole(position), 0)


def _mean(plane: Array, top: int, bottom: int, left: int, right: int) -> float:
    upper = int(plane[top, left]) + int(plane[top, right])
    return 0.25 * real(whole(upper + int(plane[bottom, left]) + int(plane[bottom, right])))
