"""The room out of focus. It is made from the coarse grid, so it costs little at any size."""

from math import inf

import cv2
import numpy as np

from app.stage.canvas import Canvas
from app.stage.geometry import WHOLE, Size, middle
from gpu_kernels import compose
from gpu_kernels.backend import Array, Backend
from gpu_kernels.planes import BLACK, GREY_CHROMA
from segmentation.matte import Matte

SHRINK = 3  # grid cells to one of the blur's
# Gaussian widths in the blur's cells, of which a 16:9 frame is 36 high. Even the narrowest
# makes faces and writing unreadable.
NEAR_SIGMA, FAR_SIGMA = 0.8, 1.7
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
        self._rows: list[Array] = []  # for each plane, a few of its full width
        self._made_s = -inf

    def paint(self, canvas: Canvas, matte: Matte) -> None:
        if not 0 < matte.grid.time_s - self._made_s < KEPT_S:
            self._rows, self._made_s = self._widened(_blurred(matte)), matte.grid.time_s
        canvas.soiled = WHOLE
        for rows, target in zip(self._rows, canvas.planes, strict=True):
            step = len(rows) / len(target)
            self._backend.run(compose.stretch_rows, target.shape, rows, target, step)

    def _widened(self, room: Array) -> list[Array]:
        room = room[middle((room.shape[1], room.shape[0]), self._size)] + ZERO
        widths = self._size[0], self._size[0] // 2, self._size[0] // 2
        wide = [
            cv2.resize(plane, (width, len(plane)), interpolation=cv2.INTER_CUBIC)
            for plane, width in zip(cv2.split(room), widths, strict=False)
        ]
        return [self._backend.upload(f"blur {i}", rows) for i, rows in enumerate(wide)]


def _blurred(matte: Matte) -> Array:
    """Y, U and V of the room alone. The speaker is painted out first, and so leaves no halo."""
    grid = matte.grid
    seen = (cv2.dilate(matte.speaker, AROUND_SPEAKER) == 0).astype(np.float32)
    weighted = [_shrunk(plane) for plane in (*(grid.color * seen), seen)]
    room = _filled(cv2.merge(weighted))
    far: Array = cv2.GaussianBlur(room, (0, 0), FAR_SIGMA)
    speaker_nearness = cv2.mean(grid.nearness, matte.speaker)[0]
    if speaker_nearness == 0:
        return far
    nearness = _shrunk(grid.nearness * seen) / np.maximum(weighted[3], 1e-3)
    sharpness: Array = np.clip((FAR * nearness / speaker_nearness - 1) / (FAR - 1), 0, 1)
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
