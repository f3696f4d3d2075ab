"""Boucher's rule at full resolution: the nearer of two local mean colours, if it is clearly so."""

from math import sqrt

from gpu_kernels.backend import Array
from gpu_kernels.maths import bilinear, byte, mix, real, whole
from gpu_kernels.planes import BLACK, GREY_CHROMA

# The planes on the grid. Each mean is Y, U and V.
BY_DEPTH, IN_ZONE, SPEAKER_MEAN, ROOM_MEAN = 0, 1, 2, 5
# The parameters
MARGIN, SMOOTH, BLUR = 0, 1, 2


def apply_margin(
    y: int,
    x: int,
    luma: Array,
    u: Array,
    v: Array,
    cells: Array,
    parameters: Array,
    labels: Array,
    decider: Array,
    step_y: float,
    step_x: float,
) -> None:
    down, across = (real(y) + 0.5) * step_y, (real(x) + 0.5) * step_x
    row, column = max(whole(down), 0), max(whole(across), 0)
    is_speaker, by_color = cells[BY_DEPTH, row, column] > 0.5, False
    if cells[IN_ZONE, row, column] > 0.0:
        if parameters[SMOOTH] > 0.0:
            is_speaker = bilinear(cells[BY_DEPTH], down - 0.5, across - 0.5) > 0.5
        blue, red = real(u[y >> 1, x >> 1]) - GREY_CHROMA, real(v[y >> 1, x >> 1]) - GREY_CHROMA
        color = real(luma[y, x]) - BLACK, blue, red
        to_speaker = _distance(color, cells, SPEAKER_MEAN, row, column)
        to_room = _distance(color, cells, ROOM_MEAN, row, column)
        by_color = abs(to_speaker - to_room) > parameters[MARGIN]
        is_speaker = to_speaker < to_room if by_color else is_speaker
    labels[y + 1, x + 1] = 255 if is_speaker else 0
    if (y | x) & 1 == 0:
        decider[y >> 1, x >> 1] = 255 if by_color else 0


def blur_labels(y: int, x: int, labels: Array, parameters: Array, alpha: Array) -> None:
    """`labels` has a border of one pixel, which is not read."""
    above, below = max(y, 1), min(y + 2, alpha.shape[0])
    blurred = _row(labels, above, x) + 2.0 * _row(labels, y + 1, x) + _row(labels, below, x)
    alpha[y, x] = byte(mix(real(labels[y + 1, x + 1]), blurred / 16.0, parameters[BLUR]))


def _row(labels: Array, y: int, x: int) -> float:
    left, own, right = real(labels[y, x]), real(labels[y, x + 1]), real(labels[y, x + 2])
    return (left if x > 0 else own) + 2.0 * own + (right if x + 3 < labels.shape[1] else own)


def _distance(color: tuple[float, float, float], cells: Array, mean: int, y: int, x: int) -> float:
    luma = color[0] - cells[mean, y, x]
    blue, red = color[1] - cells[mean + 1, y, x], color[2] - cells[mean + 2, y, x]
    return sqrt(luma * luma + blue * blue + red * red)
