"""The room out of focus. It is made from the coarse grid, so it costs little at any size."""

from math import inf

import cv2
import numpy as np

from app.stage.geometry import Size, middle
from app.stage.never_show import Areas, cells_outside
from gpu_kernels import compose
from gpu_kernels.backend import Array, Backend
from gpu_kernels.planes import BLACK, GREY_CHROMA, new_planes
from segmentation.matte import Matte

# Gaussian widths in grid cells, of which a 16:9 frame is 90 high, at strengths 0 and 1.
NEAR_SIGMAS, FAR_SIGMAS = (0.5, 6.6), (1.4, 9.6)
HIDDEN_LETTERS = 0.25  # of the frame's height, at strength 1; it goes with the near width
MOST_SHRINK = 3  # grid cells to one of the blur's
# Things this many times as far away as the speaker get the widest blur.
FAR = 2.5
# Dark grey, of so little weight that it shows only if the speaker fills the frame.
UNSEEN = np.array([0.04, 0, 0, 0.001], np.float32)

ZERO = np.array([BLACK, GREY_CHROMA, GREY_CHROMA, 0], np.float32)
# So vague a picture needs no more than 15 updates a second. By the shrink: a finer one takes
# longer to make, and is made less often, so that no strength costs more than the strongest.
KEPT_S = {3: 0.06, 2: 0.09, 1: 0.15}
STILL_KEPT_S = 0.4  # while nothing moves


def hidden_letters(strength: float) -> float:
    """The share of the frame's height up to which letters are wiped out."""
    return HIDDEN_LETTERS * _sigma(NEAR_SIGMAS, strength) / NEAR_SIGMAS[1]


class BlurredRoom:
    def __init__(self, backend: Backend, size: Size) -> None:
        self._backend, self._size = backend, size
        self.planes = new_planes(backend, size[::-1])
        self._made_s = -inf
        self._made_for: tuple[float, Areas] | None = None

    def update(self, matte: Matte, strength: float, areas: Areas) -> bool:
        """Whether the planes have changed."""
        shrink = min(int(_sigma(FAR_SIGMAS, strength) / 1.1), MOST_SHRINK)
        kept_s = STILL_KEPT_S if matte.is_kept else KEPT_S[shrink]
        if 0 < matte.grid.time_s - self._made_s < kept_s and self._made_for == (strength, areas):
            return False
        self._made_s, self._made_for = matte.grid.time_s, (strength, areas)
        room = _blurred(matte, strength, shrink, areas)
        room = room[middle((room.shape[1], room.shape[0]), self._size)] + ZERO
        for name, plane, target in zip("yuv", cv2.split(room), self.planes, strict=False):
            wide = cv2.resize(plane, (target.shape[1], len(plane)), interpolation=cv2.INTER_CUBIC)
            rows, step = self._backend.upload(f"blur {name}", wide), len(wide) / len(target)
            self._backend.run(compose.stretch_rows, target.shape, rows, target, step)
        return True


def _sigma(span: tuple[float, float], strength: float) -> float:
    """Equal steps of the strength look equal when the width grows by a factor."""
    return float(span[0] * (span[1] / span[0]) ** strength)


def _blurred(matte: Matte, strength: float, shrink: int, areas: Areas) -> Array:
    """Y, U and V of the room alone. The speaker is painted out first, and so leaves no halo."""
    grid = matte.grid
    near_sigma, far_sigma = (_sigma(span, strength) / shrink for span in (NEAR_SIGMAS, FAR_SIGMAS))
    # Cells close to the speaker may hold their hair, so they are left out as well.
    around = cv2.dilate(matte.speaker, np.ones((2 * shrink + 3,) * 2, np.uint8))
    seen = cv2.subtract(cells_outside(areas, grid.shape), around).astype(np.float32)
    weighted = [_shrunk(plane, shrink) for plane in (*(grid.color * seen), seen)]
    room = _filled(cv2.merge(weighted))
    far: Array = cv2.GaussianBlur(room, (0, 0), far_sigma)
    speaker_inverse_depth = cv2.mean(grid.inverse_depth, matte.speaker)[0]
    if speaker_inverse_depth == 0:
        return far
    inverse_depth = _shrunk(grid.inverse_depth * seen, shrink) / np.maximum(weighted[3], 1e-3)
    sharpness: Array = np.clip((FAR * inverse_depth / speaker_inverse_depth - 1) / (FAR - 1), 0, 1)
    sharpness = cv2.GaussianBlur(sharpness, (0, 0), far_sigma)
    near = cv2.GaussianBlur(room, (0, 0), near_sigma)
    return cv2.blendLinear(near, far, sharpness, 1 - sharpness)


def _filled(weighted: Array) -> Array:
    """Colours times their weight, then the weight. What weight lacks comes from further away."""
    rows, columns = weighted.shape[:2]
    if min(rows, columns) <= 3:
        total = weighted.sum((0, 1)) + UNSEEN
        around = total / total[3]
    else:
        around = cv2.resize(_filled(cv2.pyrDown(weighted)), (columns, rows))
    filled: Array = weighted + (1 - weighted[..., 3:]) * around
    return filled


def _shrunk(plane: Array, by: int) -> Array:
    """By a whole factor, for which OpenCV is several times faster."""
    return cv2.resize(plane, None, fx=1 / by, fy=1 / by, interpolation=cv2.INTER_AREA)
