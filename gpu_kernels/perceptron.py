"""A perceptron with two hidden layers of 16 units, unrolled so that a loop over pixels vectorises.

`weights` has a row for each unit: 16 weights and a bias. The layers' units follow each other, and
the outputs' come last.
"""

from gpu_kernels.backend import Array
from gpu_kernels.maths import real

UNITS = 16
Vector = tuple[float, ...]


def perceive(weights: Array, features: Vector) -> tuple[float, float]:
    hidden = _layer(weights, UNITS, _layer(weights, 0, features))
    return _unit(weights, 2 * UNITS, hidden), _unit(weights, 2 * UNITS + 1, hidden)


def _layer(weights: Array, n: int, inputs: Vector) -> Vector:
    first = _four_units(weights, n, inputs) + _four_units(weights, n + 4, inputs)
    return first + _four_units(weights, n + 8, inputs) + _four_units(weights, n + 12, inputs)


def _four_units(weights: Array, n: int, inputs: Vector) -> Vector:
    a, b = _unit(weights, n, inputs), _unit(weights, n + 1, inputs)
    c, d = _unit(weights, n + 2, inputs), _unit(weights, n + 3, inputs)
    return max(a, 0.0), max(b, 0.0), max(c, 0.0), max(d, 0.0)


def _unit(weights: Array, n: int, inputs: Vector) -> float:
    total = _plus_four(weights[n, UNITS], weights, n, 0, inputs[:4])
    total = _plus_four(total, weights, n, 4, inputs[4:8])
    total = _plus_four(total, weights, n, 8, inputs[8:12])
    return _plus_four(total, weights, n, 12, inputs[12:])


def _plus_four(total: float, weights: Array, n: int, k: int, inputs: Vector) -> float:
    total = total + weights[n, k] * inputs[0] + weights[n, k + 1] * inputs[1]
    return real(total + weights[n, k + 2] * inputs[2] + weights[n, k + 3] * inputs[3])
