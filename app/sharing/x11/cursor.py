"""The mouse cursor, which is in none of the X server's pictures."""

import cv2
import numpy as np
from xcffib import xfixes

from app.sharing.x11.server import Server
from gpu_kernels.backend import Array


class Cursor:
    def __init__(self, server: Server) -> None:
        self._server, self._fixes = server, server.connection(xfixes.key)
        self._fixes.SelectCursorInput(server.root, xfixes.CursorNotifyMask.DisplayCursor)
        self._at: tuple[int, int] | None = None
        self._covered: tuple[Array, Array] | None = None  # where it is drawn, and what was there
        self.reshape()

    def reshape(self) -> None:
        shape = self._fixes.GetCursorImage().reply()
        words = np.array(list(shape.cursor_image), np.uint32)
        self._bgra = words.view(np.uint8).reshape(shape.height, shape.width, 4)  # premultiplied
        self._hotspot, self._reshaped = (shape.xhot, shape.yhot), True

    def follow(self, window: int) -> bool:
        """Whether it has changed since the last call."""
        pointer = self._server.core.QueryPointer(window).reply()
        before, self._at = self._at, (pointer.win_x, pointer.win_y)
        reshaped, self._reshaped = self._reshaped, False
        return reshaped or self._at != before

    def lift(self) -> None:
        """Take it off the picture that it was last drawn on."""
        if self._covered:
            np.copyto(*self._covered)
        self._covered = None

    def draw(self, bgra: Array, origin: tuple[int, int]) -> bool:
        """Whether it lies on the picture, whose corner is at `origin` in the followed window."""
        x, y = np.subtract(self._at or origin, origin) - self._hotspot
        shape = self._bgra[max(-y, 0) :, max(-x, 0) :]
        part = bgra[max(y, 0) :, max(x, 0) :][: len(shape), : shape.shape[1]]
        if part.size:
            shape, self._covered = shape[: len(part), : part.shape[1]], (part, part.copy())
            clear = cv2.cvtColor(255 - shape[..., 3], cv2.COLOR_GRAY2BGRA)
            part[:] = cv2.add(cv2.multiply(part, clear, scale=1 / 255), shape)
        return bool(part.size)
