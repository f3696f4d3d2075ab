"""A frame against a model of the room, cell by cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from gpu_kernels.maths import clamp, real
from segmentation.depth.surfaces import tolerance
from segmentation.grid import Grid
from segmentation.morphology import dilate
from segmentation.regions import area

DARKEST_SHADOW = 0.7
LEVEL_WITHIN, NEARER_FROM = 1.2, 2.0  # in tolerances
ALIKE_WITHIN, UNLIKE_FROM = 8.0, 12.0  # in variances
SHIFTED = 0.6  # of a step in luma: a lamp changes it by less
FEW_CELLS, FEW_EDGES = 400, 80  # too few to tell that the camera has moved


class Model(NamedTuple):
    color: Array  # 3 x rows x columns
    inverse_depth: Array
    seen: Array  # 0-1: how well the colour is known

    @classmethod
    def blank(cls, shape: tuple[int, int]) -> "Model":
        return cls(np.zeros((3, *shape), np.float32), *np.zeros((2, *shape), np.float32))


@dataclass(frozen=True)
class Comparison:
    """Each mask is 0 where the frame or the model does not say."""

    nearer: Array  # something has come in front of the room
    level: Array  # it is at the room's depth
    alike: Array  # it has the room's colour
    unlike: Array  # it has another, and no shadow explains that
    shifted: Array  # an edge has come or gone, which no lamp explains
    model: Model
    noise: float  # of a cell's luma
    changed: float  # the fraction of the room that differs, as when the camera moves
    is_calm: bool = False  # little has changed lately, so a difference is something that moved

    @cached_property
    def arrived(self) -> Array:
        """It differs in colour, and depth does not say that it is the room all the same."""
        arrived: Array = self.unlike & ~self.level
        return arrived

    @cached_property
    def moved(self) -> Array:
        """The edges of whatever has moved against the room."""
        moved: Array = self.shifted & dilate(self.unlike, 1) & self.is_calm
        return moved

    @cached_property
    def known(self) -> Array:
        """It has the room's colour, where that is well known."""
        known: Array = self.alike & (self.model.seen >= 1)
        return known


def compare(grid: Grid, model: Model, noise: float, showing: Array) -> Comparison:
    """`showing` is where the room is expected."""
    masks = np.zeros((6, *grid.shape), np.uint8)
    _compare(grid.color, grid.inverse_depth, *model, noise, *masks[:4])
    _compare_edges(grid.color[0], model.color[0], model.seen, noise, *masks[4:])
    nearer, level, alike, unlike, edges, shifted = masks
    # Where depth has changed, something came or went. That counts only over most of the room.
    known = showing & (model.seen > 0)
    hidden = known & (model.inverse_depth > 0) & ~level & level.any()
    cells, edges = known & ~hidden, edges & known & ~hidden
    changed = max(
        area(unlike & cells) / (area(cells) + FEW_CELLS),
        area(shifted & edges) / (area(edges) + FEW_EDGES),  # a plain wall hides a knock
        (area(hidden) - area(cells)) / (area(known) + FEW_CELLS),
    )
    return Comparison(nearer, level, alike, unlike, shifted, model, noise, changed)


def ahead(near: float, room_near: float) -> float:
    """How far in front of the room, in tolerances; 0 if either is not measured."""
    return (near - room_near) / tolerance(room_near) if min(near, room_near) > 0.0 else 0.0


@sequential
def _compare(
    color: Array,
    near: Array,
    room: Array,
    room_near: Array,
    seen: Array,
    noise: float,
    nearer: Array,
    level: Array,
    alike: Array,
    unlike: Array,
) -> None:
    for y in range(near.shape[0]):
        for x in range(near.shape[1]):
            by, known = ahead(near[y, x], room_near[y, x]), seen[y, x] > 0.0
            nearer[y, x] = by > NEARER_FROM
            level[y, x] = (abs(by) < LEVEL_WITHIN) & (min(near[y, x], room_near[y, x]) > 0.0)
            alike[y, x] = known & (_misfit(color, room, y, x, 1.0, noise) < ALIKE_WITHIN)
            shade = clamp(color[0, y, x] / (room[0, y, x] + 0.1), DARKEST_SHADOW, 1.05)
            unlike[y, x] = known & (_misfit(color, room, y, x, shade, noise) > UNLIKE_FROM)


def _misfit(color: Array, room: Array, y: int, x: int, gain: float, noise: float) -> float:
    """How far a cell's colour is from the room's, in variances."""
    luma = (color[0, y, x] - gain * room[0, y, x]) / (noise + 0.02 * room[0, y, x])
    blue, red = color[1, y, x] - gain * room[1, y, x], color[2, y, x] - gain * room[2, y, x]
    chroma_noise = 0.6 * noise + 0.7
    return real(luma * luma + (blue * blue + red * red) / (chroma_noise * chroma_noise))


@sequential
def _compare_edges(
    now: Array, room: Array, seen: Array, noise: float, edges: Array, shifted: Array
) -> None:
    for y in range(now.shape[0] - 1):
        for x in range(now.shape[1] - 1):
            step, room_step = now[y + 1, x + 1] - now[y, x], room[y + 1, x + 1] - room[y, x]
            least, larger = 6.0 + 3.0 * noise, max(abs(step), abs(room_step))
            known = min(seen[y, x], seen[y + 1, x + 1]) > 0.0
            edges[y, x] = known & (abs(room_step) > least)
            shifted[y, x] = known & (larger > least) & (abs(step - room_step) > SHIFTED * larger)
