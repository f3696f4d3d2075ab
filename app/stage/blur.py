"""The room out of focus. It is made from the coarse grid, so it costs little at any size."""

from math import inf

import cv2
import numpy as np

from app.stage.geometry import Size, middle
from gpu_kernels import compose
from gpu_kernels.backend import Array, Backend
from gpu_kernels.planes import BLACK, GREY_CHROMA, new_planes
from segmentation.matte import Matte

SHRINK = 3  # grid cells to one of the blur's
# Gaussian widths in the blur's cells, of which a 16:9 frame is 30 high. Even the narrowest
# wipes out letters that are a quarter as high as the frame.
NEAR_SIGMA, FAR_SIGMA = 2.2, 3.2
# Things this many times as far away as the speaker get the widest blur.
FAR = 2.5
# Cells this close to the speaker may hold their hair, so they are left out as well.
AROUND_SPEAKER = np.ones((9, 9), np.uint8)
# Dark grey, of so little weight that it shows only if the speaker fills the frame.
UNSEEN = np.array([0.04, 0, 0, 0.001], np.float32)

ZERO = np.array([BLACK, GREY_CHROMA, GREY_CHROMA, 0], np.float32)
# So vague a picture needs no more than 15 updates a second.
KEPT_S = 0.06


class BlurredRoom:
    def __init__(self, backend: Backend, size: Size) -> None:
        self._backend, self._size = backend, size
        self.planes = new_planes(backend, size[::-1])
        self._made_s = -inf

    def update(self, matte: Matte) -> bool:
        """Whether the planes have changed."""
        if 0 < matte.grid.time_s - self._made_s < KEPT_S:
            return False
        room, self._made_s = _blurred(matte), matte.grid.time_s
        room = room[middle((room.shape[1], room.shape[0]), self._size)] + ZERO
        for name, plane, target in zip("yuv", cv2.split(room), self.planes, strict=False):
            wide = cv2.resize(plane, (target.shape[1], len(plane)), interpolation=cv2.INTER_CUBIC)
            rows, step = self._backend.upload(f"blur {name}", wide), len(wide) / len(target)
            self._backend.run(compose.stretch_rows, target.shape, rows, target, step)
        return True


def _blurred(matte: Matte) -> Array:
    """Y, U and V of the room alone. The speaker is painted out first, and so leaves no halo."""
    grid = matte.grid
    seen = (cv2.dilate(matte.speaker, AROUND_SPEAKER) == 0).astype(np.float32)
    weighted = [_shrunk(plane) for plane in (*(grid.color * seen), seen)]
    room = _filled(cv2.merge(weighted))
    far: Array = cv2.GaussianBlur(room, (0, 0), FAR_SIGMA)
    speaker_nearness = cv2.mean(grid.inverse_depth, matte.speaker)[0]
    if speaker_nearness == 0:
        return far
    inverse_depth = _shrunk(grid.inverse_depth * seen) / np.maximum(weighted[3], 1e-3)
    sharpness: Array = np.clip((FAR * inverse_depth / speaker_nearness - 1) / (FAR - 1), 0, 1)
    sharpness = cv2.GaussianBlur(sharpness, (0, 0), FAR_SIGMA)
    near = cv2.GaussianBlur(room, (0, 0), NEAR_SIGMA)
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


def _shrunk(plane: Array) -> Array:
    """By a whole factor, for which OpenCV is several times faster."""
    return cv2.resize(plane, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)
