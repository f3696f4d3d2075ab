"""Runs the painting kernels on a canvas of I420 planes."""

from collections.abc import Sequence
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


def bounds(matte: Matte, fringe_cells: int = 0) -> Rect:
    """The part of the camera's picture that holds the speaker."""
    left, top, width, height = cv2.boundingRect(matte.speaker)
    rows, columns = matte.speaker.shape
    tight = Rect(left / columns, top / rows, width / columns, height / rows)
    return (
        tight.grown(fringe_cells / columns, fringe_cells / rows).within(WHOLE) if width else NOWHERE
    )


class Painter:
    def __init__(self, backend: Backend, size: Size) -> None:
        self._backend, self._size = backend, size
        self._scratch: dict[str, Array] = {}

    def speaker(self, canvas: Planes, matte: Matte, placement: Placement, tint: Tint) -> None:
        part = bounds(matte, FRINGE_CELLS)
        shown = placement.on_output(part)
        if shown.empty:
            return
        planes, alphas = matte.foreground, self._alphas(matte.alpha, 0)
        unmoved = placement.camera == placement.window == WHOLE and planes.y.shape == canvas.y.shape
        level = 0
        while not unmoved and self._too_fine(planes.y.shape, placement):
            level += 1
            planes, alphas = self._halved(planes, alphas, level)
        camera_rows, camera_columns = matte.alpha.shape
        camera_px = camera_columns / 2**level, camera_rows / 2**level
        numbers = self._numbers(placement, tint, camera_px)

        run = self._backend.run
        tiles = self._tiles("speaker", shown, [plane.shape for plane in canvas])
        if unmoved:
            blend = compose.blend_mirrored if placement.mirrored else compose.blend
            for i, target in enumerate(canvas):
                args = planes[i], alphas[i], target, numbers[i]
                run(blend, target.shape, *args, tiles=tiles[i])
            return
        # Whole tiles are blended, so the rows are resampled as far as those tiles can read.
        spill = (2 * TILE_COLUMNS + 2) / (self._size[0] * placement.camera.width)
        read = Rect(part.x, shown.y, part.width, shown.height).grown(spill + 8 / camera_px[0], 0)
        shapes = [(len(a), b.shape[1] - 1) for a, b in zip(canvas, planes, strict=True)]
        read_tiles = self._tiles("rows", read, shapes)
        for i, target in enumerate(canvas):
            pairs = self.scratch(f"pairs {level} {min(i, 1)}", shapes[i], np.int32)
            args = planes[i], alphas[i], pairs, numbers[i]
            run(compose.resample_rows, shapes[i], *args, tiles=read_tiles[i])
            run(compose.blend_resampled, target.shape, pairs, target, numbers[i], tiles=tiles[i])

    def disc(self, canvas: Planes, name: str, disc: Disc) -> None:
        width, height = self._size
        across = 2 * disc.radii[2]
        box = Rect.around(disc.x, disc.y, across * height / width, across)
        tiles = self._tiles(name, box, [plane.shape for plane in canvas])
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

    def _too_fine(self, shape: tuple[int, ...], placement: Placement) -> bool:
        step = shape[0] / (placement.camera.height * self._size[1])
        return step > LARGEST_STEP and min(shape) >= 8

    def _alphas(self, alpha: Array, level: int) -> Planes:
        """The alpha that goes with each plane."""
        quads = self.scratch(f"alpha {level}", (alpha.shape[0] // 2, alpha.shape[1] // 2))
        self._backend.run(compose.quad_mean, quads.shape, alpha, quads)
        return Planes(alpha, quads, quads)

    def _halved(self, planes: Planes, alphas: Planes, level: int) -> tuple[Planes, Planes]:
        halves = []
        for name, plane, alpha in zip("yuv", planes, alphas, strict=True):
            half = self.scratch(f"{name} {level}", (plane.shape[0] // 2, plane.shape[1] // 2))
            self._backend.run(compose.quad_mean_of_speaker, half.shape, plane, alpha, half)
            halves.append(half)
        return Planes(*halves), self._alphas(alphas.u, level)

    def _numbers(self, placement: Placement, tint: Tint, camera_px: tuple[float, float]) -> Array:
        """A row for each plane, in the order that `gpu_kernels.compose` names."""
        camera, window = placement.camera, placement.window
        rows = []
        for gain, offset, scale in zip(*tint, (1, 0.5, 0.5), strict=True):
            width, height = self._size[0] * scale, self._size[1] * scale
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
        return self._backend.upload("speaker", np.array(rows, np.float32))

    def _tiles(self, name: str, box: Rect, shapes: Sequence[tuple[int, ...]]) -> Planes:
        """For each plane, the tiles that `box` touches."""
        box, maps = box.within(WHOLE), []
        for i, (rows, columns) in enumerate(shapes[:2]):
            tiles = np.zeros(tile_shape((rows, columns)), np.uint8)
            down, across = rows / TILE_ROWS, columns / TILE_COLUMNS
            top, left = int(box.y * down), int(box.x * across)
            tiles[top : ceil(box.bottom * down), left : ceil(box.right * across)] = 1
            maps.append(self._backend.upload(f"{name} tiles {i}", tiles))
        return Planes(maps[0], maps[1], maps[1])

    def scratch(self, name: str, shape: tuple[int, ...], dtype: type = np.uint8) -> Array:
        if name not in self._scratch or self._scratch[name].shape != shape:
            self._scratch[name] = self._backend.zeros(shape, dtype)
        return self._scratch[name]
