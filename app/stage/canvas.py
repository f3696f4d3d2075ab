"""A picture that is painted again and again."""

import numpy as np

from app.stage.geometry import WHOLE, Rect, Size
from gpu_kernels import compose
from gpu_kernels.backend import Backend, tile_shape
from gpu_kernels.planes import Planes, planes_of


class Canvas:
    """It remembers where it differs from its backdrop, so that only those parts are restored."""

    def __init__(self, backend: Backend, size: Size) -> None:
        self.i420 = backend.zeros((size[1] * 3 // 2, size[0]), np.uint8)
        # Memory is slow the first time that it is written, so that is not left to a frame.
        backend.run(compose.fill, self.i420.shape, self.i420, 0)
        self.planes = planes_of(self.i420)
        self.speaker_tiles = new_tiles(backend, self.planes.u.shape)
        self.soiled: Rect = WHOLE  # by anything but the speaker


def new_tiles(backend: Backend, quads: tuple[int, ...]) -> Planes:
    """For each plane, a map of its tiles."""
    rows, columns = tile_shape(quads)
    chroma = backend.zeros((rows, columns), np.uint8)
    return Planes(backend.zeros((2 * rows, 2 * columns), np.uint8), chroma, chroma)
