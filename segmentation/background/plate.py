"""The clean plate: the room in fine detail, on the back end. It learns as the grid does."""

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from gpu_kernels.plate import learn_plate, relight_plate
from segmentation.intake import Intake
from segmentation.tiles import flags_in_tiles

# Tiles that are well known take turns to be refreshed, one row of them in so many.
TURNS = 16
NEWS, ROUTINE = 1, 2


class Plate:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self.planes, self._spare = self._blank(), self._blank()
        self._seen = np.zeros(intake.grid_shape, np.float32)
        self._turn = 0

    def copy(self) -> Array:
        return self._relit(self.planes, np.eye(3), self._blank())

    def restore(self, planes: Array, matrix: Array) -> None:
        """Take up a copy that was known all over, in the light of `matrix`."""
        self._relit(planes, matrix, self.planes)
        self._seen[:] = 1

    def relight(self, matrix: Array) -> None:
        self.planes, self._spare = self._relit(self.planes, matrix, self._spare), self.planes

    def learn(self, rate: Array, seen: Array) -> None:
        """Each cell takes in this share of the frame, and is then so well known."""
        intake, backend, quads = self._intake, self._intake.backend, self.planes.shape[1:]
        flags, update = np.empty(rate.shape, np.uint8), np.empty((2, *rate.shape), np.float32)
        _flag(rate, seen, self._seen, flags, *update)
        tiles, self._turn = flags_in_tiles(flags, quads), (self._turn + 1) % TURNS
        due = tiles & NEWS
        due[self._turn :: TURNS] = tiles[self._turn :: TURNS]
        steps = intake.grid_shape[0] / quads[0], intake.grid_shape[1] / quads[1]
        update, due = backend.upload("update", update), backend.upload("due", due)
        backend.run(learn_plate, quads, *intake.quads, update, self.planes, *steps, tiles=due)

    def _blank(self) -> Array:
        return self._intake.backend.zeros((4, *self._intake.planes.u.shape), np.int16)

    def _relit(self, planes: Array, matrix: Array, target: Array) -> Array:
        backend = self._intake.backend
        matrix = backend.upload("light", matrix.astype(np.float32))
        backend.run(relight_plate, planes.shape[1:], planes, matrix, target)
        return target


@sequential
def _flag(
    rates: Array, seen: Array, last_seen: Array, flags: Array, hurried: Array, known: Array
) -> None:
    for y in range(seen.shape[0]):
        for x in range(seen.shape[1]):
            rate, now = rates[y, x], seen[y, x]
            news = (now != last_seen[y, x]) & ((now < 0.55) | (rate > 0.3))
            flags[y, x] = NEWS if news else ROUTINE if rate > 0.0 else 0
            hurried[y, x] = rate if now < 1.0 else min(0.5 * TURNS * rate, max(rate, 0.3))
            known[y, x] = last_seen[y, x] = now
