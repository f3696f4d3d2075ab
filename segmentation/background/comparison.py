"""A frame against a model of the room, cell by cell."""

from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from gpu_kernels.maths import clamp, real
from segmentation.depth.surfaces import tolerance
from segmentation.grid import Grid
from segmentation.morphology import dilate

DARKEST_SHADOW = 0.7
LEVEL_WITHIN, NEARER_FROM = 1.2, 2.0  # in tolerances
ALIKE_WITHIN, UNLIKE_FROM = 8.0, 12.0  # in variances


class Model(NamedTuple):
    color: Array  # 3 x rows x columns
    inverse_depth: Array
    seen: Array  # 0-1: how well the colour is known

    @classmethod
    def blank(cls, shape: tuple[int, int]) -> "Model":
        return cls(np.zeros((3, *shape), np.float32), *np.zeros((2, *shape), np.float32))


class Comparison(NamedTuple):
    """Each mask is 0 where the frame or the model does not say."""

    nearer: Array  # something has come in front of the room
    level: Array  # it is at the room's depth
    alike: Array  # it has the room's colour
    unlike: Array  # it has another, and no shadow explains that
    same: Array  # it is level and alike where the room is well known
    upset: float  # the share of the room that has changed, as when the camera moves
    is_calm: bool = False  # it has not been upset lately, so a difference is something that moved

    @property
    def arrived(self) -> Array:
        """It differs in colour, and depth does not say that it is the room all the same."""
        arrived: Array = self.unlike & ~self.level
        return arrived

    @property
    def leading_edge(self) -> Array:
        """Of what moves. Depth is fat, so it shows there a little before it does in colour."""
        if not self.is_calm:
            return np.zeros_like(self.unlike)
        return dilate(self.nearer, 2) & self.unlike if self.level.any() else self.unlike


def compare(grid: Grid, model: Model, noise: float, showing: Array) -> Comparison:
    """`showing` is where the room is expected."""
    masks = np.empty((4, *grid.shape), np.uint8)
    _compare(grid.color, grid.inverse_depth, *model, noise, *masks)
    nearer, level, alike, unlike = masks
    hidden = (model.inverse_depth > 0) & ~level & level.any()
    known = showing & (model.seen > 0)
    upset = _upset(grid.color[0], model.color[0], known, hidden, unlike, noise)
    return Comparison(nearer, level, alike, unlike, level & alike & (model.seen >= 1), float(upset))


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
def _upset(
    now: Array, then: Array, known: Array, hidden: Array, unlike: Array, noise: float
) -> float:
    """Of the room's cells, or of its edges if that is more: a plain wall hides a knock.

    Where depth has changed, something came or went. That is `hidden`, and does not count unless
    most of the room is.
    """
    cells = covered = changed = edges = moved = 0.0
    for y in range(0, known.shape[0] - 1, 2):
        for x in range(0, known.shape[1] - 1, 2):
            if known[y, x] and hidden[y, x]:
                covered += 1.0
            elif known[y, x] and known[y + 1, x + 1]:
                cells, changed = cells + 1.0, changed + real(unlike[y, x])
                step = then[y + 1, x + 1] - then[y, x]
                if abs(step) > 6.0 + 3.0 * noise:
                    edges += 1.0
                    moved += real(abs(now[y + 1, x + 1] - now[y, x] - step) > 0.6 * abs(step))
    beyond_half = (covered - cells) / (covered + cells + 100.0)
    return max(changed / (cells + 100.0), moved / (edges + 20.0), beyond_half)
