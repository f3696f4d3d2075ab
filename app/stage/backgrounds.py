"""From the `background` setting to something that can be shown."""

import os
import re
from contextlib import closing
from functools import lru_cache, partial
from math import isinf
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import cv2
import numpy as np

from app.errors import UserError
from app.settings import NO_EFFECT
from app.stage.files import VIDEO_SUFFIXES
from app.stage.geometry import Size
from app.stage.still import PLAIN, Rgb, Still
from assets.backgrounds import DRAWINGS, draw
from gpu_kernels.backend import Array

if TYPE_CHECKING:  # only a file needs it, and it needs Python 3.13
    from app.stage.video import Frames

BLUR = "blur"
# Blur and no effect stand for a plain colour wherever the camera is not at hand.
COLORS: dict[str, Rgb] = {BLUR: PLAIN, "green": (0, 177, 64), NO_EFFECT: PLAIN}
GALLERY = (*DRAWINGS, *COLORS)


class Background(Protocol):
    def advance(self, step_s: float) -> Still:
        """What shows `step_s` after the last call. Raises UserError once, if it cannot go on."""

    def close(self) -> None: ...


@lru_cache(1)
def is_instant(name: str) -> bool:
    """A colour needs no loading."""
    return _color(name) is not None


def open_background(name: str, size: Size, live: bool) -> Background:
    if color := _color(name):
        return Still.of_color(color, size)
    rgb, shown_s = _first_frame(name, size)
    first = Still.of_rgb(rgb)
    if isinf(shown_s):
        return first
    from app.stage.video import Loop

    return Loop(first, shown_s, partial(_frames, name, size), live)


def thumbnail(name: str, size: Size) -> Array:
    """RGB, for any value of the setting. It reads the file, and raises UserError for a bad one."""
    if name == BLUR:
        return cv2.blur(draw("hills", size), (size[1] // 3 + 1,) * 2)
    if color := _color(name):
        return np.full((size[1], size[0], 3), color, np.uint8)
    return np.ascontiguousarray(_first_frame(name, size)[0])


def _color(name: str) -> Rgb | None:
    if re.fullmatch("#[0-9a-fA-F]{6}", name):
        red, green, blue = bytes.fromhex(name[1:])
        return red, green, blue
    return COLORS.get(name)


def _first_frame(name: str, size: Size) -> tuple[Array, float]:
    if name in DRAWINGS:
        return draw(name, size), np.inf
    if not Path(name).suffix and not os.path.isfile(name):  # noqa: PTH113  It never raises.
        raise UserError(
            f"The background '{name}' is not a file. Give a picture, a video, a colour as #RRGGBB "
            f"or one of {', '.join(GALLERY)}."
        )
    with closing(_frames(name, size)) as frames:
        return next(frames)


def _frames(name: str, size: Size) -> "Frames":
    from app.stage.video import picture_frames, video_frames

    path = Path(name)
    return (video_frames if path.suffix.lower() in VIDEO_SUFFIXES else picture_frames)(path, size)
