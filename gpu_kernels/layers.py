"""The layers of a convolutional network. A tensor is channels x pixels, row after row."""

from math import exp

from gpu_kernels.backend import Array
from gpu_kernels.maths import clamp, mix, real, whole

# What is done to each value that a layer puts out.
IDENTITY, RELU, SIGMOID, TANH, HARD_SIGMOID, HARD_SWISH, UNIT_CLIP = range(7)
ADD, SUBTRACT, MULTIPLY, DIVIDE = range(4)
# A convolution's geometry: the input's rows and columns, the output's columns, and the window's
# side, stride and dilation.
Geometry = tuple[int, int, int, int, int, int]


def to_planes(y: int, x: int, pixels: Array, planes: Array) -> None:
    planes[y, x] = pixels[x, y]


def convolve(
    y: int, x: int, source: Array, weights: Array, target: Array, shape: Geometry, activation: int
) -> None:
    """Four channels of one pixel, which share what they read.

    `weights` has a row for each place in the window and input channel, then one of biases.
    """
    first, last, channels = 4 * y, len(weights) - 1, len(source)
    a, b = weights[last, first], weights[last, first + 1]
    c, d = weights[last, first + 2], weights[last, first + 3]
    for tap in range(shape[3] * shape[3]):
        pixel = _tapped(x, tap, shape)
        if pixel >= 0:
            for channel in range(channels):
                value, row = source[channel, max(pixel, 0)], max(tap * channels + channel, 0)
                a, b = a + value * weights[row, first], b + value * weights[row, first + 1]
                c, d = c + value * weights[row, first + 2], d + value * weights[row, first + 3]
    target[first, x], target[first + 1, x] = _activated(a, activation), _activated(b, activation)
    target[first + 2, x] = _activated(c, activation)
    target[first + 3, x] = _activated(d, activation)


def convolve_depthwise(
    y: int, x: int, source: Array, weights: Array, target: Array, shape: Geometry, activation: int
) -> None:
    total = weights[len(weights) - 1, y]
    for tap in range(shape[3] * shape[3]):
        pixel = _tapped(x, tap, shape)
        total += weights[tap, y] * source[y, max(pixel, 0)] if pixel >= 0 else 0.0
    target[y, x] = _activated(total, activation)


def multiply_part(y: int, x: int, source: Array, weights: Array, parts: Array) -> None:
    """Of a convolution of one pixel, whose long sums are split so that a GPU has enough to do."""
    total = weights[len(weights) - 1, x] if y == 0 else 0.0
    for channel in range(y, len(source), parts.shape[1]):
        total += source[max(channel, 0), 0] * weights[max(channel, 0), x]
    parts[x, y] = total


def sum_columns(
    y: int, x: int, source: Array, target: Array, scale: float, activation: int
) -> None:
    """Into as many columns as `target` has."""
    total = 0.0
    for column in range(x, source.shape[1], target.shape[1]):
        total += source[y, max(column, 0)]
    target[y, x] = _activated(scale * total, activation)


def combine(y: int, x: int, a: Array, b: Array, target: Array, how: int) -> None:
    """Either side may have one channel or one pixel, which then stands for all."""
    left = a[min(y, a.shape[0] - 1), min(x, a.shape[1] - 1)]
    right = b[min(y, b.shape[0] - 1), min(x, b.shape[1] - 1)]
    scaled = left * right if how == MULTIPLY else left / right
    target[y, x] = left + right if how == ADD else left - right if how == SUBTRACT else scaled


def activate(y: int, x: int, source: Array, target: Array, activation: int) -> None:
    target[y, x] = _activated(source[y, x], activation)


def enlarge(y: int, x: int, source: Array, target: Array, rows: int, columns: int) -> None:
    """Bilinearly, to twice the `rows` and `columns`."""
    row = clamp(0.5 * real(x // (2 * columns)) - 0.25, 0.0, real(rows - 1))
    column = clamp(0.5 * real(x % (2 * columns)) - 0.25, 0.0, real(columns - 1))
    top, left = max(whole(row), 0), max(whole(column), 0)
    above, below, right = (
        top * columns,
        min(top + 1, rows - 1) * columns,
        min(left + 1, columns - 1),
    )
    upper = mix(source[y, above + left], source[y, above + right], column - real(left))
    lower = mix(source[y, below + left], source[y, below + right], column - real(left))
    target[y, x] = mix(upper, lower, row - real(top))


def _tapped(pixel: int, tap: int, shape: Geometry) -> int:
    """The input pixel under one place of an output pixel's window; -1 outside the picture."""
    rows, columns, across, side, stride, dilation = shape
    row = pixel // across * stride + (tap // side - (side - 1) // 2) * dilation
    column = pixel % across * stride + (tap % side - (side - 1) // 2) * dilation
    return row * columns + column if 0 <= row < rows and 0 <= column < columns else -1


def _activated(value: float, activation: int) -> float:
    if activation == RELU:
        return max(value, 0.0)
    if activation == SIGMOID:
        return 1.0 / (1.0 + exp(-value))
    if activation == TANH:
        return 2.0 / (1.0 + exp(-2.0 * value)) - 1.0
    if activation == HARD_SIGMOID or activation == HARD_SWISH:  # noqa: SIM109
        return clamp(value / 6.0 + 0.5, 0.0, 1.0) * (value if activation == HARD_SWISH else 1.0)
    return clamp(value, 0.0, 1.0) if activation == UNIT_CLIP else value
