"""A perceptron with one hidden layer, unrolled so that a loop over pixels vectorises.

It has twelve inputs, twelve hidden units and two outputs. `weights` has a row for each unit, the
outputs' last: twelve weights and a bias.
"""

from gpu_kernels.backend import Array
from gpu_kernels.maths import real

UNITS = 12
Vector = tuple[float, ...]


def perceive(weights: Array, features: Vector) -> tuple[float, float]:
    hidden = _four_units(weights, 0, features) + _four_units(weights, 4, features)
    hidden = hidden + _four_units(weights, 8, features)
    return _unit(weights, UNITS, hidden), _unit(weights, UNITS + 1, hidden)


def _four_units(weights: Array, n: int, inputs: Vector) -> Vector:
    a, b = _unit(weights, n, inputs), _unit(weights, n + 1, inputs)
    c, d = _unit(weights, n + 2, inputs), _unit(weights, n + 3, inputs)
    return max(a, 0.0), max(b, 0.0), max(c, 0.0), max(d, 0.0)


def _unit(weights: Array, n: int, inputs: Vector) -> float:
    total = weights[n, UNITS] + weights[n, 0] * inputs[0] + weights[n, 1] * inputs[1]
    total = total + weights[n, 2] * inputs[2] + weights[n, 3] * inputs[3]
    total = total + weights[n, 4] * inputs[4] + weights[n, 5] * inputs[5]
    total = total + weights[n, 6] * inputs[6] + weights[n, 7] * inputs[7]
    total = total + weights[n, 8] * inputs[8] + weights[n, 9] * inputs[9]
    return real(total + weights[n, 10] * inputs[10] + weights[n, 11] * inputs[11])
