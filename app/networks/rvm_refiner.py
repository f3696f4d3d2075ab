"""RVM's last step, a learned guided filter, on the pixels near the outline alone."""

from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from segmentation.matting.perceptrons import Layers, forward

# Before it is clipped, alpha runs far beyond 0 and 1. No slope brings it back from beyond these.
SURELY_ROOM, SURELY_PERSON = -0.35, 1.35
# Red, green, blue and grey are paired with the network's three colours and its alpha.
PAIRS, GREY = 4, 3


class Refiner(NamedTuple):
    box: Array  # 3x3 weights for each pair
    layers: Layers  # from the pairs' covariances, the variances and the hidden maps to the slope

    def guide(self, rgb: Array, answer: Array, hidden: Array) -> tuple[Array, Array]:
        """Return alpha, and the slope and offset. Only `rgb` has its channels last."""
        guide = np.zeros((2, *rgb.shape[:2]), np.float32)
        guide[1], near = answer[GREY], _list_near(answer[GREY])
        features = np.zeros((len(near), 2 * PAIRS + len(hidden)), np.float32)
        means = np.zeros((len(near), 2, PAIRS), np.float32)
        _describe(near, rgb, answer, hidden, self.box, features, means)
        slopes = forward(self.layers, features.T)[-1][0]
        guide[0].put(near, slopes)
        guide[1].put(near, means[:, 1, GREY] - slopes * means[:, 0, GREY])
        return answer[GREY].clip(0, 1), guide


@sequential
def _list_near(alpha: Array) -> Array:
    """Number the pixels that are unsure or beside one across the outline."""
    rows, columns = alpha.shape
    near, count = np.empty(alpha.size, np.intp), 0
    for y in range(rows):
        above, below = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(columns):
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            around = alpha[y, x], alpha[above, x], alpha[below, x], alpha[y, left], alpha[y, right]
            near[count] = y * columns + x
            count += (max(around) > SURELY_ROOM) & (min(around) < SURELY_PERSON)
    return near[:count]


@sequential
def _describe(
    near: Array, rgb: Array, answer: Array, hidden: Array, box: Array, features: Array, means: Array
) -> None:
    rows, columns, _ = rgb.shape
    for n in range(len(near)):
        y, x = divmod(near[n], columns)
        for row in range(max(y - 1, 0), min(y + 2, rows)):
            for column in range(max(x - 1, 0), min(x + 2, columns)):
                red, green, blue = rgb[row, column, 0], rgb[row, column, 1], rgb[row, column, 2]
                seen = red, green, blue, (red + green + blue) / 3.0
                for k in range(PAIRS):
                    weight, said = box[row - y + 1, column - x + 1, k], answer[k, row, column]
                    means[n, 0, k] += weight * seen[k]
                    means[n, 1, k] += weight * said
                    features[n, k] += weight * seen[k] * said
                    features[n, PAIRS + k] += weight * seen[k] * seen[k]
        for k in range(PAIRS):
            features[n, k] -= means[n, 0, k] * means[n, 1, k]
            features[n, PAIRS + k] -= means[n, 0, k] * means[n, 0, k]
        for k in range(len(hidden)):
            features[n, 2 * PAIRS + k] = hidden[k, y, x]
