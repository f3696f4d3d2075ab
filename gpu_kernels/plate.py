"""The clean plate: the empty room, one value a quad, in int16 planes Y, U, V and SEEN."""

from gpu_kernels.backend import Array
from gpu_kernels.colors import Color, between
from gpu_kernels.maths import clamp, real, whole
from gpu_kernels.planes import quad_color

SEEN = 3
STEPS = 64.0  # to a level


def learn_plate(
    y: int,
    x: int,
    luma: Array,
    u: Array,
    v: Array,
    update: Array,
    plate: Array,
    step_y: float,
    step_x: float,
) -> None:
    """For each cell, `update` is the share of this frame to take in and how well it is known."""
    row, column = max(whole((real(y) + 0.5) * step_y), 0), max(whole((real(x) + 0.5) * step_x), 0)
    seen = quad_color(luma, u, v, y, x)
    color = between(plate_color(plate, y, x), seen, update[0, row, column])
    plate[0, y, x], plate[1, y, x] = _stored(color[0]), _stored(color[1])
    plate[2, y, x], plate[SEEN, y, x] = _stored(color[2]), _stored(sight(update[1, row, column]))


def relight_plate(y: int, x: int, plate: Array, matrix: Array, relit: Array) -> None:
    luma, blue, red = plate_color(plate, y, x)
    relit[0, y, x] = _stored(matrix[0, 0] * luma + matrix[0, 1] * blue + matrix[0, 2] * red)
    relit[1, y, x] = _stored(matrix[1, 0] * luma + matrix[1, 1] * blue + matrix[1, 2] * red)
    relit[2, y, x] = _stored(matrix[2, 0] * luma + matrix[2, 1] * blue + matrix[2, 2] * red)
    relit[SEEN, y, x] = plate[SEEN, y, x]


def plate_color(plate: Array, y: int, x: int) -> Color:
    return real(plate[0, y, x]) / STEPS, real(plate[1, y, x]) / STEPS, real(plate[2, y, x]) / STEPS


def plate_sight(plate: Array, y: int, x: int) -> float:
    return real(plate[SEEN, y, x]) / STEPS


def sight(seen: float) -> float:
    """One look at the room already beats any guess from its surroundings."""
    return min(8.0 * seen, 1.0)


def _stored(level: float) -> int:
    return whole(STEPS * clamp(level, -500.0, 500.0))
