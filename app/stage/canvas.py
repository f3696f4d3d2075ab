"""A picture that is painted again and again."""

import numpy as np

from app.stage.geometry import WHOLE, Rect, Size
from gpu_kernels.backend import Backend
from gpu_kernels.planes import planes_of


class Canvas:
    """It remembers where it differs from its backdrop, so that only that part is restored."""

    def __init__(self, backend: Backend, size: Size) -> None:
        self.i420 = backend.zeros((size[1] * 3 // 2, size[0]), np.uint8)
        self.planes = planes_of(self.i420)
        self.soiled: Rect = WHOLE
