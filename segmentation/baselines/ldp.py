"""Layered dynamic programming (Kolmogorov et al., 2005): each row is solved by itself.

A path takes one cell of the left row or one of the right row at each step, never both. Its six
states are that side, and whether the cell is matched foreground, matched background or occluded.
"""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from segmentation.baselines.layers import Energies, Layered

FRONT, BACK, OCCLUDED = 0, 1, 2  # of the left row; the right row's follow
RIGHT, STATES = 3, 6
# In nats. Two steps on one side tilt a surface; an occlusion costs to enter, to stay in and to end.
TILT, ENTER, STAY, NEVER = 2.0, 1.5, 0.2, 1e6
# From the row's state to the column's. A surface comes nearer across cells that only the left
# view sees, and falls back across cells that only the right view sees.
MOVES = np.array(
    [
        [TILT, TILT, NEVER, 0, NEVER, ENTER],
        [TILT, TILT, ENTER, NEVER, 0, ENTER],
        [ENTER, ENTER, STAY, NEVER, NEVER, NEVER],
        [0, 0, NEVER, TILT, NEVER, ENTER],
        [0, 0, ENTER, NEVER, TILT, ENTER],
        [NEVER, ENTER, NEVER, NEVER, NEVER, STAY],
    ],
    np.float32,
)
_IS_FRONT = np.arange(STATES) % RIGHT == FRONT
OUTLINES = (_IS_FRONT[:, None] != _IS_FRONT).astype(np.float32)


class Ldp(Layered):
    def solve(self, energies: Energies) -> Array:
        match, first, last, color, bonds = energies
        front = _solve_rows(match, first, last, color, bonds[0], MOVES, OUTLINES)
        return cv2.medianBlur(front, 5)  # rows that know nothing of each other leave streaks


@sequential
def _solve_rows(
    match: Array, first: int, last: int, color: Array, bonds: Array, moves: Array, outlines: Array
) -> Array:
    rows, columns, _ = match.shape
    front = np.zeros((rows, columns), np.uint8)
    # The cheapest path to each column, disparity (from 1) and state, and its state a step before.
    costs = np.full((columns + 1, last + 2, STATES), NEVER, np.float32)
    before = np.zeros(costs.shape, np.uint8)
    costs[0] = 0.0
    for y in range(rows):
        for x in range(columns):
            entering, leaving = bonds[y, max(x - 1, 0)], bonds[y, x]
            for d in range(last - 1, -1, -1):
                half = 0.5 * match[y, x, d]  # each side of a match pays half
                own = half if d >= first else NEVER, half if d < first else NEVER, 0.0
                for layer in range(RIGHT):
                    cost, state = _best(costs[x, d], moves, outlines, entering, layer)
                    cost += own[layer] - (color[y, x] if layer == FRONT else 0.0)
                    costs[x + 1, d + 1, layer], before[x + 1, d + 1, layer] = cost, state
                    right = RIGHT + layer
                    cost, state = _best(costs[x + 1, d + 2], moves, outlines, leaving, right)
                    costs[x + 1, d + 1, right] = cost + own[layer]
                    before[x + 1, d + 1, right] = state
        x, end = columns, int(costs[columns].argmin())
        d, state = end // STATES, end % STATES
        while x > 0 and 0 < d <= last:
            came_from = int(before[x, d, state])
            if state < RIGHT:
                front[y, x - 1] = state == FRONT
                x, d = x - 1, d - 1
            else:
                d += 1
            state = came_from
    return front


def _best(costs: Array, moves: Array, outlines: Array, bond: float, to: int) -> tuple[float, int]:
    lowest, best = np.float32(np.inf), 0
    for state in range(STATES):
        cost = costs[state] + moves[state, to] + bond * outlines[state, to]
        lowest, best = (cost, state) if cost < lowest else (lowest, best)
    return lowest, best  # type: ignore[return-value]
