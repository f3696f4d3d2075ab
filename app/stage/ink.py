"""Pen and highlighter strokes, which lie on their page."""

from collections.abc import Hashable
from threading import Lock
from typing import Literal, NamedTuple

import cv2
import numpy as np

from app.stage.geometry import Rect
from app.stage.still import Still, yuv
from gpu_kernels.backend import Array
from gpu_kernels.planes import planes_of

Tool = Literal["highlighter", "pen"]
Point = tuple[float, float]

# Colour, opacity, and width in page heights. The pen comes last, so that it lies on top.
NIBS: dict[Tool, tuple[tuple[int, int, int], float, float]] = {
    "highlighter": ((255, 226, 0), 0.4, 0.05),
    "pen": ((229, 36, 44), 1.0, 0.007),
}
FRACTION_BITS = 4


class Stroke(NamedTuple):
    tool: Tool
    points: tuple[Point, ...]  # 0-1 across and down the whole page


Strokes = tuple[Stroke, ...]


class Ink:
    """Every page's strokes, for as long as the talk lasts. Any thread may use it."""

    def __init__(self) -> None:
        self._history: dict[Hashable, list[Strokes]] = {}
        self._lock = Lock()

    def on(self, page: Hashable) -> Strokes:
        with self._lock:
            return self._of(page)[-1]

    def begin(self, page: Hashable, stroke: Stroke) -> None:
        with self._lock:
            self._of(page).append((*self._of(page)[-1], stroke))

    def extend(self, page: Hashable, point: Point) -> None:
        with self._lock:
            if strokes := self._of(page)[-1]:
                *earlier, (tool, points) = strokes
                self._of(page)[-1] = *earlier, Stroke(tool, (*points, point))

    def erase(self, page: Hashable) -> None:
        with self._lock:
            if self._of(page)[-1]:
                self._of(page).append(())

    def undo(self, page: Hashable) -> None:
        """The last stroke, or the last erasing."""
        with self._lock:
            if len(self._of(page)) > 1:
                self._of(page).pop()

    def _of(self, page: Hashable) -> list[Strokes]:
        return self._history.setdefault(page, [()])


class Inker:
    """Draws strokes only when they change, as the page under them may be a moving screen."""

    def __init__(self) -> None:
        self._drawn: object = None
        self._coats: list[tuple[Array, Array]] = []
        self._inked: tuple[Still, Still] | None = None

    def inked(self, page: Still, strokes: Strokes, region: Rect) -> Still:
        """`page` shows `region` of what the strokes lie on."""
        if not strokes:
            return page
        if (asked := (strokes, region, page.size)) != self._drawn:
            used = [tool for tool in NIBS if any(stroke.tool == tool for stroke in strokes)]
            self._drawn, self._inked = asked, None
            self._coats = [_coat(page, tool, strokes, region) for tool in used]
        if self._inked is None or self._inked[0] is not page:
            i420 = page.i420
            for clear, paint in self._coats:
                i420 = cv2.add(cv2.multiply(i420, clear, scale=1 / 255), paint)
            self._inked = page, Still(i420)
        return self._inked[1]


def _coat(page: Still, tool: Tool, strokes: Strokes, region: Rect) -> tuple[Array, Array]:
    """As I420: how much of the page shows through, and the premultiplied colour."""
    color, opacity, width = NIBS[tool]
    cover, paint = np.zeros_like(page.i420), np.empty_like(page.i420)
    luma, u, v = planes_of(cover)
    scale = np.divide(page.size, region[2:]) * 2**FRACTION_BITS
    lines = [
        ((np.array([*points, points[-1]]) - region[:2]) * scale).astype(np.int32)  # a dot has two
        for used, points in strokes
        if used == tool
    ]
    thickness = max(round(width * len(luma)), 2)
    cv2.polylines(luma, lines, False, round(255 * opacity), thickness, cv2.LINE_AA, FRACTION_BITS)
    v[:] = cv2.resize(luma, u.shape[::-1], u, interpolation=cv2.INTER_AREA)
    for plane, target, level in zip((luma, u, v), planes_of(paint), yuv(color), strict=True):
        cv2.convertScaleAbs(plane, target, level / 255)
    return ~cover, paint
