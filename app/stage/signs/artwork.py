"""Words and files -> the pictures of the signs."""

import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from app.errors import UserError
from app.helper import Helper
from app.stage import pictures
from app.stage.files import reading
from app.stage.geometry import Size
from app.stage.still import Still
from gpu_kernels.backend import Array
from gpu_kernels.planes import Planes

# In the output's shorter side. The letters can still be read in a call's small tile.
LETTERS, LOGO_HEIGHT, LOGO_WIDTH = 0.036, 0.11, 0.3
WIDEST_TAG = 0.46  # of the output's width, so that it stays on its own side
LARGEST_SVG_BYTES = 10_000_000
PATIENCE_S = 30.0


@dataclass(frozen=True)
class Words(os.PathLike[str]):
    """A Loader watches a file. These have none."""

    lines: tuple[str, ...]

    def __fspath__(self) -> str:
        return os.devnull


@dataclass(frozen=True, eq=False)
class Sprite:
    """A small picture of even size with straight alpha, on the host."""

    planes: Planes
    alphas: Planes

    @classmethod
    def of_rgba(cls, rgba: Array) -> "Sprite":
        rgba = np.pad(rgba, ((0, len(rgba) % 2), (0, rgba.shape[1] % 2), (0, 0)))
        rgb, alpha = rgba[..., :3].copy(), rgba[..., 3].copy()
        # Each quad's colour is weighted by alpha: a clear pixel's own would fringe the outline.
        weight = alpha[..., None].astype(np.float32) + 1e-3
        quads = (_halved(rgb * weight) / _halved(weight)[..., None]).round().astype(np.uint8)
        _, u, v = Still.of_rgb(quads.repeat(2, 0).repeat(2, 1)).planes
        half = _halved(alpha)
        return cls(Planes(Still.of_rgb(rgb).planes.y, u, v), Planes(alpha, half, half))

    def close(self) -> None:
        """It holds only memory."""


def draw_tag(words: Words, size: Size) -> Sprite:
    return Sprite.of_rgba(by_qt("tag", *words.lines, LETTERS * min(size), WIDEST_TAG * size[0]))


def draw_logo(path: Path, size: Size) -> Sprite:
    room = max(round(LOGO_WIDTH * min(size)), 2), max(round(LOGO_HEIGHT * min(size)), 2)
    if path.suffix.lower() != ".svg":
        with pictures.opened(path) as image:
            return Sprite.of_rgba(pictures.transparent(image, room))
    with reading(path, "an SVG drawing", "Save it again as plain SVG or as PNG."):
        if path.stat().st_size > LARGEST_SVG_BYTES:
            raise UserError(f"{path} has over {LARGEST_SVG_BYTES // 10**6} MB. Save it as PNG.")
        return Sprite.of_rgba(by_qt("svg", str(path), room))


def draw_words(words: Words, size: Size) -> Still:
    return Still.of_rgb(by_qt("card", *words.lines, size)[..., :3].copy())


def draw_picture(path: Path, size: Size) -> Still:
    with pictures.opened(path) as image:
        return Still.of_rgb(pictures.filling(image, size))


def _halved(plane: Array) -> Array:
    return cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def by_qt(drawing: str, *args: object) -> Array:
    """In a process of its own: Qt needs a main thread, which the commands have other uses for."""
    with closing(Helper(f"app.stage.signs.qt_helper:{drawing}", *args)) as helper:
        try:
            rgba: Array = helper.result(PATIENCE_S)
        except (ImportError, TimeoutError, ChildProcessError) as error:
            raise UserError(
                f"Qt could not draw the {drawing}. Run `downstage doctor` to see what it lacks."
            ) from error
    return rgba
