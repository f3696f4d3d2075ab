"""What the grid tells the matting kernels, and how they read it at a quad."""

from gpu_kernels.backend import Array
from gpu_kernels.colors import Color, Gaussian
from gpu_kernels.maths import clamp, mix, real, whole

# The local colour models: Y, U, V and two variances each, then the plate's gain and its trust.
SPEAKER, ROOM, GAIN, TRUST = 0, 5, 10, 11
COLOR_FIELDS = 12
# The zone is 0 in the room, 1 in the speaker and between them where the kernels decide. Then come
# the grid's alpha, how wispy the outline is, and how far the network's detail holds.
ZONE, COARSE, WISPS, DETAILED = range(COLOR_FIELDS, COLOR_FIELDS + 4)
FIELDS = COLOR_FIELDS + 4

Row = tuple[int, int, float]


def widen_fields(y: int, x: int, colors: Array, cells: Array, fields: Array, step: float) -> None:
    """Interpolate along the rows, so that the other kernels read whole vectors and never gather."""
    left, right, share = between_cells(x, step, colors.shape[1])
    for n in range(COLOR_FIELDS):
        fields[n, y, x] = mix(colors[y, left, n], colors[y, right, n], share)
    for n in range(FIELDS - COLOR_FIELDS):
        fields[COLOR_FIELDS + n, y, x] = mix(cells[n, y, left], cells[n, y, right], share)


def between_cells(quad: int, step: float, cells: int) -> Row:
    position = clamp((real(quad) + 0.5) * step - 0.5, 0.0, real(cells - 1))
    first = max(whole(position), 0)
    return first, min(first + 1, max(cells - 1, 0)), position - real(first)


def field(fields: Array, n: int, row: Row, x: int) -> float:
    return mix(fields[n, row[0], x], fields[n, row[1], x], row[2])


def color_field(fields: Array, first: int, row: Row, x: int) -> Color:
    blue, red = field(fields, first + 1, row, x), field(fields, first + 2, row, x)
    return field(fields, first, row, x), blue, red


def gaussian_field(fields: Array, first: int, row: Row, x: int) -> Gaussian:
    variance = field(fields, first + 3, row, x), field(fields, first + 4, row, x)
    return color_field(fields, first, row, x), variance
