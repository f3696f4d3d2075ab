"""What the two per-pixel models of the room share: their samples, updates and verdict."""

from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array, Backend, Kernel
from gpu_kernels.maths import clamp, real, whole

# The odds of each cue are held within this factor of even.
COLOR_BOUND, DEPTH_BOUND = 8.0, 50.0
# The parameters. A model's own follow.
TURN, SEED, FRAMES, HASTE, OWN = 0, 1, 2, 3, 4


class Update(NamedTuple):
    cells: Array  # on the host's grid: 1 where the room shows
    turns: int  # one row in so many learns
    number: int  # it picks that row, and seeds what is random
    frames: float  # how many of the paper's frames it stands for
    haste: float  # if not 0, this share of the model is replaced whatever the model thinks

    def apply(
        self,
        backend: Backend,
        kernel: Kernel,
        samples: Array,
        *model: Array,
        own: tuple[float, ...],
    ) -> None:
        turn, seed = self.number % self.turns, self.number % 2**20
        parameters = np.array([turn, seed, self.frames, self.haste, *own], np.float32)
        given = (
            backend.upload("update cells", self.cells),
            backend.upload("update parameters", parameters),
        )
        shape = -(-samples.shape[1] // self.turns), samples.shape[2]
        backend.run(kernel, shape, samples, *given, self.turns, *model)


def due_row(call: int, x: int, samples: Array, cells: Array, parameters: Array, turns: int) -> int:
    """The row that an update's call stands for, or -1 if that pixel is not to learn."""
    row, rows, columns = call * turns + int(parameters[TURN]), samples.shape[1], samples.shape[2]
    down = whole((real(row) + 0.5) * (real(cells.shape[0]) / real(rows)))
    across = whole((real(x) + 0.5) * (real(cells.shape[1]) / real(columns)))
    return row if row < rows and cells[down, across] else -1


def sample_colors(y: int, x: int, luma: Array, u: Array, v: Array, samples: Array) -> None:
    """One call is two pixels side by side."""
    samples[0, y, 2 * x], samples[0, y, 2 * x + 1] = luma[y, 2 * x], luma[y, 2 * x + 1]
    samples[1, y, 2 * x] = samples[1, y, 2 * x + 1] = u[y >> 1, x]
    samples[2, y, 2 * x] = samples[2, y, 2 * x + 1] = v[y >> 1, x]


def count_foreground(
    y: int, x: int, by_color: Array, by_depth: Array, counts: Array, line: int
) -> None:
    """Add one `line` of each row of cells: the pixels whose odds, multiplied, are below even."""
    row = max(whole(real(y) * (real(len(by_color)) / real(len(counts))) + real(line) + 0.5), 0)
    odds = clamp(by_color[row, x], 1.0 / COLOR_BOUND, COLOR_BOUND)
    odds *= clamp(by_depth[y, x], 1.0 / DEPTH_BOUND, DEPTH_BOUND)
    before = int(counts[y, x])
    counts[y, x] = (before if line else 0) + int(odds < 1.0)
