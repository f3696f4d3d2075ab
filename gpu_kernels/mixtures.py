"""A mixture of Gaussians for each pixel (Stauffer and Grimson). The model is components x fields x
rows x columns. Weights start at 0, so their sum says how much has been seen."""

from math import pi

from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array
from gpu_kernels.maths import clamp, mix, real
from gpu_kernels.subtraction import FRAMES, HASTE, OWN, due_row

# The fields, after three means. PEAK is the height of a component of the room, and else 0.
VARIANCE, PEAK, WEIGHT, FIELDS = 3, 4, 5, 6
SCALE = 10_000.0  # the paper's s
MATCH_VARIANCES = 16.0
ROOM_SHARE = 0.1  # a lighter component is something passing
WIDEST = 8.0  # times the least variance


def first_density(y: int, x: int, samples: Array, model: Array, odds: Array) -> None:
    odds[y, x] = _density(samples, model, 0, y, x)


def add_density(y: int, x: int, samples: Array, model: Array, k: int, odds: Array) -> None:
    odds[y, x] += _density(samples, model, max(k, 0), y, x)


def learn_mixture(
    y: int,
    x: int,
    samples: Array,
    cells: Array,
    parameters: Array,
    turns: int,
    model: Array,
    used: Array,
) -> None:
    """`used` marks, for each component, the tiles in which it has been part of the room."""
    row = due_row(y, x, samples, cells, parameters, turns)
    if row < 0:
        return
    least = parameters[OWN]
    rate = (
        parameters[HASTE]
        if parameters[HASTE] > 0.0
        else clamp(parameters[OWN + 1] * parameters[FRAMES], 1e-6, 1.0)
    )
    match, lightest, count, total = -1, 0, 0, 0.0
    while count < model.shape[0] and model[count, WEIGHT, row, x] > 0.0:
        model[count, WEIGHT, row, x] = max(model[count, WEIGHT, row, x] * (1.0 - rate), 1e-12)
        total += model[count, WEIGHT, row, x]
        reach = MATCH_VARIANCES * model[count, VARIANCE, row, x]
        if match < 0 and _distance(samples, model, count, row, x) < reach:
            match = count
        if model[count, WEIGHT, row, x] < model[lightest, WEIGHT, row, x]:
            lightest = count
        count += 1

    spread = 2.0 * least
    if match >= 0:
        spread = _distance(samples, model, match, row, x) / 2.0  # as in the paper's density
    else:
        match, count = (count, count + 1) if count < model.shape[0] else (lightest, count)
        total -= model[match, WEIGHT, row, x]
        model[match, WEIGHT, row, x] = 0.0
    model[match, WEIGHT, row, x] += rate
    share = rate / model[match, WEIGHT, row, x]
    for c in range(3):
        model[match, c, row, x] = mix(model[match, c, row, x], real(samples[c, row, x]), share)
    variance = mix(model[match, VARIANCE, row, x], spread, share)
    model[match, VARIANCE, row, x] = clamp(variance, least, WIDEST * least)

    for k in range(count):
        weight = model[k, WEIGHT, row, x] / (total + rate)
        model[k, PEAK, row, x] = 0.0
        if weight > ROOM_SHARE:
            model[k, PEAK, row, x] = SCALE * weight / (2.0 * real(pi) * model[k, VARIANCE, row, x])
            used[k, row // TILE_ROWS, x // TILE_COLUMNS] = 1


def _distance(samples: Array, model: Array, k: int, y: int, x: int) -> float:
    """Squared."""
    a = real(samples[0, y, x]) - model[k, 0, y, x]
    b = real(samples[1, y, x]) - model[k, 1, y, x]
    c = real(samples[2, y, x]) - model[k, 2, y, x]
    return real(a * a + b * b + c * c)


def _density(samples: Array, model: Array, k: int, y: int, x: int) -> float:
    """(1 - t / 16) ** 16 stands for exp(-t), which does not vectorise."""
    t = _distance(samples, model, k, y, x) / (2.0 * model[k, VARIANCE, y, x] + 1e-3)
    fall = max(1.0 - t / 16.0, 0.05)
    fall *= fall
    fall *= fall
    fall *= fall
    return real(model[k, PEAK, y, x] * fall * fall)
