"""Bare skin. A beige wall has its colour, so here colour must not overrule depth."""

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST
from gpu_kernels.maths import byte, real
from segmentation.cues.relief import Relief
from segmentation.grid import Grid

NO_HAIR_SHARE = 0.8  # fair hair has its colour too


def is_skin(luma: float, blue: float, red: float) -> bool:
    """Every tone has much the same hue."""
    return (red > 0.05 * luma + 1.0) & (blue > -1.3 * red) & (blue < -0.2 * red)


def find_skin(grid: Grid, relief: Relief, near_head: Array) -> tuple[Array, Array]:
    """What stands clear and has its hue (0-1), and where that leaves room for hair (0-255)."""
    skin, hair = np.empty(grid.shape, np.float32), np.empty_like(near_head)
    HOST.run(_find, grid.shape, grid.color, relief.clear, relief.smooth, near_head, skin, hair)
    return skin, hair


def _find(
    y: int,
    x: int,
    color: Array,
    clear: Array,
    smooth: Array,
    near_head: Array,
    skin: Array,
    hair: Array,
) -> None:
    skin[y, x] = clear[y, x] * real(is_skin(color[0, y, x], color[1, y, x], color[2, y, x]))
    hair[y, x] = byte(real(near_head[y, x]) * (1.0 - NO_HAIR_SHARE * skin[y, x] * smooth[y, x]))
