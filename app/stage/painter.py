"""Runs the painting kernels on a canvas of I420 planes."""

from math import ceil
from typing import NamedTuple

import numpy as np

from app.stage.canvas import Canvas, new_tiles
from app.stage.geometry import NOWHERE, WHOLE, Rect, Size
from app.stage.layout import Placement
from app.stage.mapping import Tint, numbers_for, plan_for
from app.stage.signs.artwork import Sprite
from app.stage.still import Color
from gpu_kernels import compose
from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array, Backend, tile_shape
from gpu_kernels.planes import Planes
from segmentation.matte import Matte


class Disc(NamedTuple):
    """Its centre is 0-1 across and down the output; its radii are in output heights."""

    x: float
    y: float
    radii: tuple[float, float, float]  # of the fill, the rim and the glow
    colors: tuple[Color, Color, Color]  # likewise
    opacity: float


class Painter:
    def __init__(self, backend: Backend, size: Size) -> None:
        self._backend, self._size = backend, size
        self._scratch: dict[str, Array] = {}
        self._row_tiles: dict[tuple[int, ...], Planes] = {}
        self._sprites: dict[int, tuple[Sprite, list[Array]]] = {}

    def scene(
        self,
        canvas: Canvas,
        behind: Planes,
        matte: Matte,
        placement: Placement,
        tint: Tint,
        bubble: Disc | None = None,
    ) -> None:
        """The backdrop, the bubble and the speaker. Only tiles that may differ are touched."""
        backend, (rows, columns) = self._backend, matte.alpha.shape
        plan, tiles = plan_for(self._size, (columns, rows), placement), canvas.speaker_tiles
        numbers = backend.upload(
            "speaker", numbers_for(self._size, plan.camera_px, placement, tint)
        )
        alphas = self._alphas(matte.alpha, (rows, columns), 0)
        occupied = self._scratch_for("occupied", tile_shape(alphas.u.shape))
        backend.run(compose.find_speaker, occupied.shape, alphas.u.view(np.uint64), occupied)
        if not canvas.soiled.empty:
            self._copy(behind, canvas, self._tiles("soiled", canvas.soiled))
            canvas.soiled = NOWHERE

        if plan.row_reach is None:  # one pass both restores and blends
            self._choose("speaker", occupied, plan.reach, tiles, linger=1)
            blend = compose.blend_mirrored if placement.mirrored else compose.blend
            for i, target in enumerate(canvas.planes):
                args = matte.foreground[i], alphas[i], behind[i], target, numbers[i]
                backend.run(blend, target.shape, *args, tiles=tiles[i])
            return

        self._copy(behind, canvas, tiles)
        if bubble:
            self.disc(canvas, "bubble", bubble)
        self._choose("speaker", occupied, plan.reach, tiles)
        planes = matte.foreground
        for level in range(1, plan.halvings + 1):
            planes, alphas = self._halved(planes, alphas, level)
        if (quads := (len(canvas.planes.u), planes.u.shape[1] + 1)) not in self._row_tiles:
            self._row_tiles[quads] = new_tiles(backend, quads)
        self._choose("rows", occupied, plan.row_reach, row_tiles := self._row_tiles[quads])
        for i, target in enumerate(canvas.planes):
            shape, own = (len(target), planes[i].shape[1] - 1), numbers[i]
            pairs = self._scratch_for(f"pairs {plan.halvings} {min(i, 1)}", shape, np.int32)
            backend.run(
                compose.resample_rows, shape, planes[i], alphas[i], pairs, own, tiles=row_tiles[i]
            )
            backend.run(compose.blend_resampled, target.shape, pairs, target, own, tiles=tiles[i])

    def disc(self, canvas: Canvas, name: str, disc: Disc) -> None:
        width, height = self._size
        across = 2 * disc.radii[2]
        box = Rect.around(disc.x, disc.y, across * height / width, across).within(WHOLE)
        tiles, canvas.soiled = self._tiles(name, box), canvas.soiled.joined(box)
        rows = [
            [disc.y * rows - 0.5, disc.x * columns - 0.5]
            + [radius * rows for radius in disc.radii]
            + [color[i] for color in disc.colors]
            + [disc.opacity]
            for i, (rows, columns) in enumerate(plane.shape for plane in canvas.planes)
        ]
        numbers = self._backend.upload(name, np.array(rows, np.float32))
        for i, target in enumerate(canvas.planes):
            self._backend.run(compose.paint_disc, target.shape, target, numbers[i], tiles=tiles[i])

    def sprite(self, canvas: Canvas, slot: int, sprite: Sprite, top: int, left: int) -> None:
        """It is sent to the back end once, and stays until another takes its slot."""
        if slot not in self._sprites or self._sprites[slot][0] is not sprite:
            kept = [self._backend.keep(plane) for plane in (*sprite.planes, *sprite.alphas)]
            self._sprites[slot] = sprite, kept
        kept, (width, height) = self._sprites[slot][1], self._size
        for i, (target, step) in enumerate(zip(canvas.planes, (1, 2, 2), strict=True)):
            args = kept[i], kept[3 + i], target, top // step, left // step
            self._backend.run(compose.paint_sprite, kept[i].shape, *args)
        rows, columns = kept[0].shape
        box = Rect(left / width, top / height, columns / width, rows / height)
        canvas.soiled = canvas.soiled.joined(box)

    def _copy(self, source: Planes, canvas: Canvas, tiles: Planes) -> None:
        for i, target in enumerate(canvas.planes):
            self._backend.run(compose.copy, target.shape, source[i], target, tiles=tiles[i])

    def _choose(
        self, name: str, occupied: Array, reach: Array, tiles: Planes, linger: int = 0
    ) -> None:
        args = occupied, self._backend.upload(f"{name} reach", reach), tiles.y, tiles.u, linger
        self._backend.run(compose.choose_tiles, tiles.u.shape, *args)

    def _alphas(self, alpha: Array, shape: tuple[int, ...], level: int) -> Planes:
        """The alpha that goes with each plane. The quads' is padded to whole tiles."""
        rows, columns = tile_shape(half := (shape[0] // 2, shape[1] // 2))
        quads = self._scratch_for(
            f"alpha {level} {half}", (rows * TILE_ROWS, columns * TILE_COLUMNS)
        )
        self._backend.run(compose.quad_mean, half, alpha, quads)
        return Planes(alpha, quads, quads)

    def _halved(self, planes: Planes, alphas: Planes, level: int) -> tuple[Planes, Planes]:
        halves = []
        for name, plane, alpha in zip("yuv", planes, alphas, strict=True):
            half = self._scratch_for(f"{name} {level}", (plane.shape[0] // 2, plane.shape[1] // 2))
            self._backend.run(compose.quad_mean_of_speaker, half.shape, plane, alpha, half)
            halves.append(half)
        return Planes(*halves), self._alphas(alphas.u, halves[0].shape, level)

    def _tiles(self, name: str, box: Rect) -> Planes:
        """For each plane, the tiles that `box` touches."""
        width, height = self._size
        luma = self._backend.upload(f"{name} tiles", touched_tiles(box, height, width))
        chroma = self._backend.upload(
            f"{name} quad tiles", touched_tiles(box, height // 2, width // 2)
        )
        return Planes(luma, chroma, chroma)

    def _scratch_for(self, name: str, shape: tuple[int, ...], dtype: type = np.uint8) -> Array:
        if name not in self._scratch or self._scratch[name].shape != shape:
            self._scratch[name] = self._backend.zeros(shape, dtype)
        return self._scratch[name]


def touched_tiles(box: Rect, rows: int, columns: int) -> Array:
    tiles = np.zeros(tile_shape((rows, columns)), np.uint8)
    down, across = rows / TILE_ROWS, columns / TILE_COLUMNS
    top, left = int(box.y * down), int(box.x * across)
    tiles[top : ceil(box.bottom * down), left : ceil(box.right * across)] = 1
    return tiles
