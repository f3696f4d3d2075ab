"""How far along the body each cell lies, which tells an arm's hand from its elbow."""

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential

# Neighbours further apart than this are an arm and what it hangs in front of.
DEPTH_STEP_M = 0.1


@sequential
def steps_from_chest(body: Array, depth_m: Array, chest_row: int, chest_column: int) -> Array:
    """Steps through the mask `body` to each of its cells, from 1; 0 where there is no way.

    The walk starts at the chest and keeps to one surface. What it misses is walked from the
    frame's bottom, where an arm comes in whose elbow is out of view, and last across depth steps.
    """
    rows, columns = body.shape
    steps = np.zeros((rows, columns), np.int32)
    surface_m = depth_m.copy()  # a hole takes the depth of the cell that it was reached from
    queue = np.empty((rows * columns + 1, 2), np.int32)
    queue[0, 0], queue[0, 1], steps[chest_row, chest_column] = chest_row, chest_column, 1
    done, queued = 0, 1
    for walk in range(3):
        if walk == 1:
            for x in range(columns):
                if body[rows - 1, x] and not steps[rows - 1, x]:
                    queue[queued, 0], queue[queued, 1], steps[rows - 1, x] = rows - 1, x, 1
                    queued += 1
        elif walk == 2:
            if queued >= np.count_nonzero(body):
                break
            done = 0
        while done < queued:
            row, column = queue[done, 0], queue[done, 1]
            here_m, done = surface_m[row, column], done + 1
            for y in range(max(row - 1, 0), min(row + 2, rows)):
                for x in range(max(column - 1, 0), min(column + 2, columns)):
                    if steps[y, x] or not body[y, x]:
                        continue
                    there_m = surface_m[y, x] or here_m
                    if walk == 2 or not here_m or abs(there_m - here_m) < DEPTH_STEP_M:
                        steps[y, x], surface_m[y, x] = steps[row, column] + 1, there_m
                        queue[queued, 0], queue[queued, 1] = y, x
                        queued += 1
    return steps
