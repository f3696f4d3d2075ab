"""Rectangles and sizes."""

from collections.abc import Sequence
from math import isclose
from typing import NamedTuple

Size = tuple[int, int]  # width, height


class Rect(NamedTuple):
    """In shares of a picture: 0-1 across and 0-1 down."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> "Rect":
        return cls(x - width / 2, y - height / 2, width, height)

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def relative_to(self, part: "Rect") -> "Rect":
        """In shares of a part of the picture."""
        x, y = (self.x - part.x) / part.width, (self.y - part.y) / part.height
        return Rect(x, y, self.width / part.width, self.height / part.height)

    def placed_in(self, part: "Rect") -> "Rect":
        """The reverse of `relative_to`."""
        x, y = part.x + self.x * part.width, part.y + self.y * part.height
        return Rect(x, y, self.width * part.width, self.height * part.height)

    def within(self, other: "Rect") -> "Rect":
        x, y, width, height = self
        left, top = max(x, other.x), max(y, other.y)
        right, bottom = min(x + width, other.right), min(y + height, other.bottom)
        return Rect(left, top, max(right - left, 0), max(bottom - top, 0))

    def joined(self, other: "Rect") -> "Rect":
        """The smallest that holds both."""
        if self.empty or other.empty:
            return other if self.empty else self
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Rect(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def grown(self, across: float, down: float) -> "Rect":
        x, y, width, height = self
        return Rect(x - across, y - down, width + 2 * across, height + 2 * down)

    def towards(self, other: "Rect", share: float) -> "Rect":
        return Rect(*(a + (b - a) * share for a, b in zip(self, other, strict=True)))


WHOLE = Rect(0, 0, 1, 1)
NOWHERE = Rect(0, 0, 0, 0)


def fitted(shape: tuple[float, float], room: tuple[float, float]) -> Size:
    """The largest even size with the proportions of `shape` that `room` holds."""
    scale = min(room[0] / shape[0], room[1] / shape[1])
    return max(2 * round(shape[0] * scale / 2), 2), max(2 * round(shape[1] * scale / 2), 2)


def middle(size: Size, shape: Size) -> tuple[slice, slice]:
    """The rows and columns of the largest central part of `size` that is shaped like `shape`."""
    scale = min(size[0] / shape[0], size[1] / shape[1])
    width, height = max(round(shape[0] * scale), 1), max(round(shape[1] * scale), 1)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    return slice(top, top + height), slice(left, left + width)


def is_double_width(shape: Sequence[float]) -> bool:
    """Two slides of 5:4 are 2.5 times as wide as high, and one of 21:9 is less than 2.4."""
    return shape[0] > 2.45 * shape[1]


def is_double_height(shape: Sequence[float]) -> bool:
    """Portrait pages are common, so only the exact shapes of two slides count."""
    return any(isclose(2 * shape[0], s * shape[1], rel_tol=0.003) for s in (4 / 3, 1.6, 16 / 9))
