"""The pixel-based adaptive segmenter (Hofmann et al., 2012), with that paper's constants.

The model is rows x (3 x SAMPLES) x columns, so that a row's samples lie together in memory.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.maths import clamp, mix, real
from gpu_kernels.subtraction import FRAMES, HASTE, OWN, SEED, due_row

# Distances fit in 16 bits, and a vector register holds twice as many of those.
short = cast(Callable[[Any], int], np.int16)

SAMPLES = 20
EVEN_MATCHES = 1.5  # two matches make it the room
# The state: the threshold R (0 until something is learned), the update period T, and the mean
# distance to the closest sample.
RADIUS, PERIOD, USUAL = 0, 1, 2
RADIUS_STEP = 0.05
PERIOD_UP, PERIOD_DOWN = 1.0, 0.05
FIRST_PERIOD, SHORTEST_PERIOD, LONGEST_PERIOD = 18.0, 2.0, 200.0


def match_samples(
    y: int, x: int, samples: Array, model: Array, state: Array, closest: Array, odds: Array
) -> None:
    color = short(samples[0, y, x]), short(samples[1, y, x]), short(samples[2, y, x])
    radius = short(state[RADIUS, y, x])
    a = _match_five(model, y, 0, x, color, radius)
    b = _match_five(model, y, 5, x, color, radius)
    c = _match_five(model, y, 10, x, color, radius)
    d = _match_five(model, y, 15, x, color, radius)
    closest[y, x] = min(a[1], b[1], c[1], d[1], short(255))
    matches = real(short(a[0] + b[0] + c[0] + d[0])) / EVEN_MATCHES
    odds[y, x] = matches * matches


def learn_samples(
    y: int,
    x: int,
    samples: Array,
    cells: Array,
    parameters: Array,
    turns: int,
    model: Array,
    state: Array,
    closest: Array,
    odds: Array,
) -> None:
    row = due_row(y, x, samples, cells, parameters, turns)
    if row < 0:
        return
    least, dice = parameters[OWN], _shuffled(_shuffled(row * 8191 + x) + int(parameters[SEED]))
    is_new = state[RADIUS, row, x] == 0.0
    if is_new or parameters[HASTE] > 0.0:
        for n in range(SAMPLES if is_new else int(parameters[HASTE] * real(SAMPLES) + 0.5)):
            _store(samples, model, row, (dice + 7 * n) % SAMPLES, x)
        state[RADIUS, row, x], state[PERIOD, row, x] = least, FIRST_PERIOD
        return

    # A pixel of the room renews a sample of its own and one of a neighbour's. Here the neighbour
    # asks, so that no two calls write to one place.
    is_room, frames = odds[row, x] >= 1.0, parameters[FRAMES]
    other_row = min(max(row + dice % 3 - 1, 0), odds.shape[0] - 1)
    other_column = min(max(x + (dice >> 2) % 3 - 1, 0), odds.shape[1] - 1)
    chances = real(int(is_room) + int(odds[other_row, other_column] >= 1.0)) * frames
    if real((dice >> 4) & 1023) * state[PERIOD, row, x] < 1024.0 * chances:
        _store(samples, model, row, (dice >> 14) % SAMPLES, x)

    # An update stands for several frames, so each step is that many of the paper's.
    radius, usual = state[RADIUS, row, x], state[USUAL, row, x]
    if is_room:
        usual = mix(usual, real(closest[row, x]), min(frames / real(SAMPLES), 1.0))
    step = min(RADIUS_STEP * frames, 0.5) * radius
    state[RADIUS, row, x] = max(
        clamp(parameters[OWN + 1] * usual, radius - step, radius + step), least
    )
    slowing = frames * (-PERIOD_DOWN if is_room else PERIOD_UP) / (usual + 1.0)
    state[PERIOD, row, x] = clamp(state[PERIOD, row, x] + slowing, SHORTEST_PERIOD, LONGEST_PERIOD)
    state[USUAL, row, x] = usual


def _match_five(
    model: Array, y: int, first: int, x: int, color: tuple[int, int, int], radius: int
) -> tuple[int, int]:
    """The matches and the least distance. A longer loop is not unrolled, and so not vectorised."""
    matches, closest = short(0), short(255)
    for n in range(5):
        at = 3 * (first + n)
        distance = short(
            _apart(model[y, at, x], color[0])
            + _apart(model[y, at + 1, x], color[1])
            + _apart(model[y, at + 2, x], color[2])
        )
        matches, closest = short(matches + short(distance < radius)), min(closest, distance)
    return matches, closest


def _apart(sample: int, level: int) -> int:
    return short(max(short(sample), level) - min(short(sample), level))


def _store(samples: Array, model: Array, y: int, n: int, x: int) -> None:
    for c in range(3):
        model[y, 3 * n + c, x] = samples[c, y, x]


def _shuffled(seed: int) -> int:
    """30 bits that look random, and are the same on every back end."""
    seed = (seed * 747796405 + 12345) & 0x3FFFFFFF
    seed = ((seed ^ (seed >> 15)) * 277803737) & 0x3FFFFFFF
    return seed ^ (seed >> 14)
