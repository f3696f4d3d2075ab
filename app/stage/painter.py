"""Runs the painting kernels on a canvas of I420 planes."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from app.stage.geometry import NOWHERE, WHOLE, Rect, Size
from app.stage.layout import Placement
from app.stage.still import Color
from gpu_kernels import compose
from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array, Backend, tile_shape
from gpu_kernels.planes import Planes
from segmentation.matte import Matte

# Alpha reaches this far beyond the speaker's cells, at loose hair.
FRINGE_CELLS = 8
# Where the frame's side cuts the speaker in plain view, they fade over this share of its height.
FADE = 0.1
# Two-tap resampling shimmers when it skips pixels, so the picture is halved until it does not.
LARGEST_STEP = 1.9


class Tint(NamedTuple):
    """For Y, U and V: a value is shown as value * gain + offset."""

    gain: Color = (1.0, 1.0, 1.0)
    offset: Color = (0.0, 0.0, 0.0)


class Disc(NamedTuple):
    """Its centre is 0-1 across and down the output; its radii are in output heights."""

    x: float
    y: float
    radii: tuple[float, float, float]  # of the fill, the rim and the glow
    colors: tuple[Color, Color, Color]  # likewise
    opacity: float


def bounds(matte: Matte) -> Rect:
    """The part of the camera's picture that holds the speaker's cells."""
    left, top, width, height = cv2.boundingRect(matte.speaker)
    rows, columns = matte.speaker.shape
    return Rect(left / columns, top / rows, width / columns, height / rows)


class Painter:
    """Each way of painting returns a box whose tiles hold all that it has changed."""

    def __init__(self, backend: Backend, size: Size) -> None:
        self._backend, self._size = backend, size
        self._shapes = (size[1], size[0]), (size[1] // 2, size[0] // 2)
        self._scratch: dict[str, Array] = {}

    def copy(self, canvas: Planes, source: Planes, box: Rect) -> None:
        tiles = self._tiles("copy", box, self._shapes)
        for plane, target, chosen in zip(source, canvas, tiles, strict=True):
            self._backend.run(compose.copy, target.shape, plane, target, tiles=chosen)

    def speaker(
        self, canvas: Planes, matte: Matte, cells: Rect, placement: Placement, tint: Tint
    ) -> Rect:
        """`cells` are the matte's `bounds`."""
        rows, columns = matte.speaker.shape
        part = cells.grown(FRINGE_CELLS / columns, FRINGE_CELLS / rows).within(WHOLE)
        shown = placement.on_output(part)
        if cells.empty or shown.empty:
            return NOWHERE
        tiles = self._tiles("speaker", shown, self._shapes)
        if placement.camera == placement.window == WHOLE and matte.alpha.shape == canvas.y.shape:
            self._blend(canvas, matte, placement, tint, tiles)
        else:
            span = Rect(part.x, shown.y, part.width, shown.height)
            self._resample(canvas, matte, placement, tint, tiles, span)
        return shown

    def disc(self, canvas: Planes, name: str, disc: Disc) -> Rect:
        width, height = self._size
        across = 2 * disc.radii[2]
        box = Rect.around(disc.x, disc.y, across * height / width, across).within(WHOLE)
        tiles = self._tiles(name, box, self._shapes)
        rows = [
            [disc.y * rows - 0.5, disc.x * columns - 0.5]
            + [radius * rows for radius in disc.radii]
            + [color[i] for color in disc.colors]
            + [disc.opacity]
            for i, (rows, columns) in enumerate(plane.shape for plane in canvas)
        ]
        numbers = self._backend.upload(name, np.array(rows, np.float32))
        for i, target in enumerate(canvas):
            self._backend.run(compose.paint_disc, target.shape, target, numbers[i], tiles=tiles[i])
        return box

    def scratch(self, name: str, shape: tuple[int, ...], dtype: type = np.uint8) -> Array:
        if name not in self._scratch or self._scratch[name].shape != shape:
            self._scratch[name] = self._backend.zeros(shape, dtype)
        return self._scratch[name]

    def _blend(
        self, canvas: Planes, matte: Matte, placement: Placement, tint: Tint, tiles: Planes
    ) -> None:
        alphas = self._alphas(matte.alpha, 0, None if placement.mirrored else tiles.u)
        numbers = self._backend.upload("speaker", _numbers(self._size, self._size, placement, tint))
        blend = compose.blend_mirrored if placement.mirrored else compose.blend
        for i, target in enumerate(canvas):
            args = matte.foreground[i], alphas[i], target, numbers[i]
            self._backend.run(blend, target.shape, *args, tiles=tiles[i])

    def _resample(
        self,
        canvas: Planes,
        matte: Matte,
        placement: Placement,
        tint: Tint,
        tiles: Planes,
        span: Rect,
    ) -> None:
        """`span` holds the speaker across the camera's picture, and down the output."""
        planes, alphas, level = matte.foreground, self._alphas(matte.alpha, 0), 0
        while self._too_fine(planes.y.shape, placement):
            level += 1
            planes, alphas = self._halved(planes, alphas, level)
        camera_px = matte.alpha.shape[1] / 2**level, matte.alpha.shape[0] / 2**level
        numbers = self._backend.upload("speaker", _numbers(self._size, camera_px, placement, tint))
        # Whole tiles are blended, so the rows are resampled as far as those tiles can read.
        spill = (2 * TILE_COLUMNS + 2) / (self._size[0] * placement.camera.width)
        read = span.grown(spill + 8 / camera_px[0], 0).within(WHOLE)
        shapes = tuple((len(a), b.shape[1] - 1) for a, b in zip(canvas, planes, strict=True))
        read_tiles, run = self._tiles("rows", read, shapes), self._backend.run
        for i, target in enumerate(canvas):
            pairs = self.scratch(f"pairs {level} {min(i, 1)}", shapes[i], np.int32)
            args = planes[i], alphas[i], pairs, numbers[i]
            run(compose.resample_rows, shapes[i], *args, tiles=read_tiles[i])
            run(compose.blend_resampled, target.shape, pairs, target, numbers[i], tiles=tiles[i])

    def _too_fine(self, shape: tuple[int, ...], placement: Placement) -> bool:
        step = shape[0] / (placement.camera.height * self._size[1])
        return step > LARGEST_STEP and min(shape) >= 8

    def _alphas(self, alpha: Array, level: int, tiles: Array | None = None) -> Planes:
        """The alpha that goes with each plane."""
        quads = self.scratch(f"alpha {level}", (alpha.shape[0] // 2, alpha.shape[1] // 2))
        self._backend.run(compose.quad_mean, quads.shape, alpha, quads, tiles=tiles)
        return Planes(alpha, quads, quads)

    def _halved(self, planes: Planes, alphas: Planes, level: int) -> tuple[Planes, Planes]:
        halves = []
        for name, plane, alpha in zip("yuv", planes, alphas, strict=True):
            half = self.scratch(f"{name} {level}", (plane.shape[0] // 2, plane.shape[1] // 2))
            self._backend.run(compose.quad_mean_of_speaker, half.shape, plane, alpha, half)
            halves.append(half)
        return Planes(*halves), self._alphas(alphas.u, level)

    def _tiles(self, name: str, box: Rect, shapes: tuple[tuple[int, int], ...]) -> Planes:
        """For each plane, the tiles that `box` touches."""
        luma = self._backend.upload(f"{name} tiles", _touched(box, shapes[0]))
        chroma = self._backend.upload(f"{name} chroma tiles", _touched(box, shapes[1]))
        return Planes(luma, chroma, chroma)


# These two are cached because most frames repeat the last one's arguments.
@lru_cache(32)
def _touched(box: Rect, shape: tuple[int, int]) -> Array:
    tiles = np.zeros(tile_shape(shape), np.uint8)
    down, across = shape[0] / TILE_ROWS, shape[1] / TILE_COLUMNS
    top, left = int(box.y * down), int(box.x * across)
    tiles[top : ceil(box.bottom * down), left : ceil(box.right * across)] = 1
    return tiles


@lru_cache(2)
def _numbers(size: Size, camera_px: tuple[float, float], placement: Placement, tint: Tint) -> Array:
    """A row for each plane, in the order that `gpu_kernels.compose` names."""
    camera, window = placement.camera, placement.window
    rows = []
    for gain, offset, scale in zip(*tint, (1, 0.5, 0.5), strict=True):
        width, height = size[0] * scale, size[1] * scale
        camera_columns, camera_rows = camera_px[0] * scale, camera_px[1] * scale
        step_y = camera_rows / (camera.height * height)
        step_x = camera_columns / (camera.width * width) * (-1 if placement.mirrored else 1)
        x, y = placement.to_camera(0.5 / width, 0.5 / height)
        # A fade grows with the gap that makes the cut visible, so that a glide has no jump.
        gaps = [(camera.y - window.y) * height, (window.bottom - camera.bottom) * height]
        sides = [(camera.x - window.x) * width, (window.right - camera.right) * width]
        gaps += sides[::-1] if placement.mirrored else sides
        fades = [1 / min(max(2 * gap * step_y, 0.01), FADE * camera_rows) for gap in gaps]
        half_rows, half_columns = window.height * height / 2, window.width * width / 2
        radius = max(placement.roundness * min(half_rows, half_columns), 0.5)
        centre_x, centre_y = window.centre
        mapping = [y * camera_rows - 0.5, step_y, x * camera_columns - 0.5, step_x]
        clip = [centre_y * height - 0.5, centre_x * width - 0.5]
        clip += [half_rows - radius, half_columns - radius, radius]
        rows.append([placement.opacity, gain, offset, *mapping, *fades, *clip])
    return np.array(rows, np.float32)
