"""The learned room in fine detail. It lives on the back end, and learns as the grid's does."""

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST
from gpu_kernels.plate import learn_plate, relight_plate
from segmentation.intake import Intake
from segmentation.outline.tiles import flags_in_tiles

# Tiles that are well known take turns to be refreshed, one row of them in so many.
TURNS = 16
NEWS, ROUTINE = 1, 2


class Plate:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self.planes = intake.backend.zeros((4, *intake.planes.u.shape), np.int16)
        self._seen = np.zeros(intake.grid_shape, np.float32)
        self._turn = 0

    def relight(self, matrix: Array) -> None:
        backend = self._intake.backend
        matrix = backend.upload("light", matrix.astype(np.float32))
        backend.run(relight_plate, self.planes.shape[1:], self.planes, matrix)

    def learn(self, lesson: Array) -> None:
        intake, backend, quads = self._intake, self._intake.backend, self.planes.shape[1:]
        flags, hurried = np.empty(intake.grid_shape, np.uint8), np.empty_like(lesson)
        HOST.run(_flag, intake.grid_shape, lesson, self._seen, flags, hurried)
        tiles, self._turn = flags_in_tiles(flags, quads), (self._turn + 1) % TURNS
        due = tiles & NEWS
        due[self._turn :: TURNS] = tiles[self._turn :: TURNS]
        steps = intake.grid_shape[0] / quads[0], intake.grid_shape[1] / quads[1]
        lesson, due = backend.upload("lesson", hurried), backend.upload("due", due)
        backend.run(learn_plate, quads, *intake.quads, lesson, self.planes, *steps, tiles=due)


def _flag(y: int, x: int, lesson: Array, seen: Array, flags: Array, hurried: Array) -> None:
    share, known = lesson[0, y, x], lesson[1, y, x]
    news = (known != seen[y, x]) & ((known < 0.55) | (share > 0.3))
    flags[y, x] = NEWS if news else ROUTINE if share > 0.0 else 0
    hurried[0, y, x] = share if known < 1.0 else min(0.5 * TURNS * share, max(share, 0.3))
    hurried[1, y, x] = seen[y, x] = known
