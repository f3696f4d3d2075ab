"""The plate: a picture of the empty room, one value a quad, in planes Y, U, V and SEEN."""

from gpu_kernels.backend import Array
from gpu_kernels.maths import mix, real, whole
from gpu_kernels.planes import BLACK, GREY_CHROMA

SEEN = 3


def learn_plate(
    y: int,
    x: int,
    luma: Array,
    u: Array,
    v: Array,
    lesson: Array,
    plate: Array,
    step_y: float,
    step_x: float,
) -> None:
    """For each cell, `lesson` is the share of this frame to take in and how well it is known."""
    row, column = max(whole((real(y) + 0.5) * step_y), 0), max(whole((real(x) + 0.5) * step_x), 0)
    share = lesson[0, row, column]
    plate[0, y, x] = mix(plate[0, y, x], real(luma[y, x]) - BLACK, share)
    plate[1, y, x] = mix(plate[1, y, x], real(u[y, x]) - GREY_CHROMA, share)
    plate[2, y, x] = mix(plate[2, y, x], real(v[y, x]) - GREY_CHROMA, share)
    plate[SEEN, y, x] = sight(lesson[1, row, column])


def relight_plate(y: int, x: int, plate: Array, matrix: Array) -> None:
    luma, blue, red = plate[0, y, x], plate[1, y, x], plate[2, y, x]
    plate[0, y, x] = matrix[0, 0] * luma + matrix[0, 1] * blue + matrix[0, 2] * red
    plate[1, y, x] = matrix[1, 0] * luma + matrix[1, 1] * blue + matrix[1, 2] * red
    plate[2, y, x] = matrix[2, 0] * luma + matrix[2, 1] * blue + matrix[2, 2] * red


def sight(seen: float) -> float:
    """One look at the room already beats any guess from its surroundings."""
    return min(8.0 * seen, 1.0)
