"""A placement, as the numbers that the painting kernels take. Most frames repeat the last one's."""

from functools import lru_cache
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from app.stage.geometry import WHOLE, Size
from app.stage.layout import Placement
from app.stage.still import Color
from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array

# Where the frame's side cuts the speaker in plain view, they fade over this share of its height.
FADE = 0.1
# Two-tap resampling shimmers when it skips pixels, so the picture is halved until it does not.
LARGEST_STEP = 1.9
# A tile of quads.
TALL_PX, WIDE_PX = 2 * TILE_ROWS, 2 * TILE_COLUMNS


class Tint(NamedTuple):
    """For Y, U and V: a value is shown as value * gain + offset."""

    gain: Color = (1.0, 1.0, 1.0)
    offset: Color = (0.0, 0.0, 0.0)

    def then(self, other: "Tint") -> "Tint":
        y, u, v = (a * b for a, b in zip(self.gain, other.gain, strict=True))
        dy, du, dv = (a * b + c for a, b, c in zip(self.offset, *other, strict=True))
        return Tint((y, u, v), (dy, du, dv))


class Plan(NamedTuple):
    halvings: int
    camera_px: tuple[float, float]  # across and down, after them
    reach: Array  # of the output's tiles
    row_reach: Array | None  # of the resampled rows' tiles; None if the speaker is not moved


@lru_cache(2)
def plan_for(size: Size, camera_size: Size, placement: Placement) -> Plan:
    camera, window, halvings = placement.camera, placement.window, 0
    unmoved = camera == window == WHOLE and camera_size == size
    # Camera pixels to one of the output's.
    step_x = camera_size[0] / (camera.width * size[0])
    step_y = camera_size[1] / (camera.height * size[1])
    while step_y > LARGEST_STEP * 2**halvings and min(camera_size) >> halvings >= 8:
        halvings += 1
    shrink = 2**halvings
    taps_px = -0.5 if unmoved else 2 * shrink  # how far resampling reads beyond a tile

    def axis(
        start_px: float,
        step: float,
        tile_px: int,
        shown: tuple[float, float],
        spill_px: float = taps_px,
    ) -> list[float]:
        first = (start_px - spill_px) / tile_px + min(step, 0)
        return [
            first,
            step,
            abs(step) + 2 * spill_px / tile_px,
            floor(shown[0] / tile_px),
            ceil(shown[1] / tile_px),
        ]

    x, y = placement.to_camera(0, 0)
    shown_y = window.y * size[1], window.bottom * size[1] if placement.opacity else -TALL_PX
    down = axis(y * camera_size[1], step_y, TALL_PX, shown_y)
    shown_x = window.x * size[0], window.right * size[0]
    across = axis(x * camera_size[0], -step_x if placement.mirrored else step_x, WIDE_PX, shown_x)
    # Whole tiles are blended, so the rows are resampled as far as those tiles can read.
    read = axis(0, shrink, WIDE_PX, (0, camera_size[0] + WIDE_PX), WIDE_PX * step_x + 2 * taps_px)
    reach, row_reach = np.array([[down, across], [down, read]], np.float32)
    camera_px = camera_size[0] / shrink, camera_size[1] / shrink
    return Plan(halvings, camera_px, reach, None if unmoved else row_reach)


@lru_cache(2)
def numbers_for(
    size: Size, camera_px: tuple[float, float], placement: Placement, tint: Tint
) -> Array:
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
