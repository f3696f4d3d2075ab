"""What every system's screen capture offers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import cv2

from app.errors import UserError
from app.stage.geometry import Rect, Size, fitted
from gpu_kernels.backend import Array

THUMBNAIL_SIZE = 320, 180
CLOSED = "The shared window or screen has gone, so the background shows. Share another, or stop."


class Surface(NamedTuple):
    """A screen or a window."""

    share: str  # the setting that picks this one and no other
    title: str

    @property
    def is_window(self) -> bool:
        return self.share.startswith("window:")


class OutOfSightError(UserError):
    """The surface may come back. After any other error it is given up."""


class Grabber(Protocol):
    def grab(self) -> Array | None:
        """BGRA with the cursor, valid until the next call; None if there is nothing new."""

    def close(self) -> None: ...


class Desktop(Protocol):
    """For one thread. Closing it closes its grabbers."""

    def surfaces(self) -> list[Surface]:
        """Screens first, the main one leading. Downstage's own windows are left out."""

    def thumbnails(self, surfaces: list[Surface]) -> list[Array | None]:
        """RGB, within THUMBNAIL_SIZE."""

    def open(self, surface: Surface) -> Grabber: ...

    def close(self) -> None: ...


def find(surfaces: Sequence[Surface], share: str) -> Surface:
    """A title that fits several windows is refused: a guess could put the wrong one on air."""
    share = "screen:1" if share == "screen" else share
    kind, _, title = share.partition(":")
    windows = [surface for surface in surfaces if surface.is_window]
    found = [surface for surface in surfaces if surface.share == share]
    if kind == "screen" and not found:
        screens = len(surfaces) - len(windows)
        raise UserError(f"There is no screen {title}. Choose 1 to {screens}.")
    found = found or [window for window in windows if window.title == title]
    found = found or [window for window in windows if title.casefold() in window.title.casefold()]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f'{one.share} ("{one.title}")' for one in found or windows)
    fault = "Several windows have" if found else "No window has"
    cure = f"Choose from {choices}." if choices else "Open it, or share a screen."
    raise UserError(f'{fault} "{title}" in the title. {cure}')


def framed(bgra: Array, region: Rect, room: tuple[float, float]) -> Array:
    """`region` of the picture in RGB, as large as `room` allows."""
    rows, columns = bgra.shape[:2]
    top, left = min(round(region.y * rows), rows - 1), min(round(region.x * columns), columns - 1)
    part = bgra[top:, left:][
        : max(round(region.height * rows), 1), : max(round(region.width * columns), 1)
    ]
    size: Size = fitted(part.shape[1::-1], room)
    # Two taps skip pixels, and so strokes of letters, beyond a half. Exact halving is quick.
    while len(part) >= 2 * size[1] and part.shape[1] >= 2 * size[0]:
        even = part[: len(part) & ~1, : part.shape[1] & ~1]
        part = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(cv2.resize(part, size), cv2.COLOR_BGRA2RGB)
