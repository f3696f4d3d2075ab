"""Painting a picture: the backdrop, the speaker over it, and discs.

Each kernel paints one plane, Y, U or V, and takes its geometry in that plane's pixels, whose
centres lie at whole numbers. What changes from frame to frame comes in a row of float32.
"""

from math import sqrt

import numpy as np

from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array
from gpu_kernels.maths import byte, clamp, mix, ramp, real, whole
from gpu_kernels.planes import BLACK

# The speaker's row. A value is shown as value * GAIN + OFFSET.
OPACITY, GAIN, OFFSET = range(3)
# Output pixel (y, x) shows camera pixel (TOP + y * STEP_Y, LEFT + x * STEP_X).
TOP, STEP_Y, LEFT, STEP_X = range(3, 7)
# 1 / the width, in camera pixels, over which the speaker fades out at each side of the frame.
FADE_TOP, FADE_BOTTOM, FADE_LEFT, FADE_RIGHT = range(7, 11)
# The speaker is clipped to a box with round corners: its centre, and half its straight sides.
CLIP_Y, CLIP_X, CLIP_ROWS, CLIP_COLUMNS, CLIP_RADIUS = range(11, 16)
# A reach has a row for down and one for across. Tile i reads the camera's tiles from
# FIRST + i * STEP to SPAN further on, provided that SHOWN_FROM <= i < SHOWN_TO.
FIRST, STEP, SPAN, SHOWN_FROM, SHOWN_TO = range(5)
TILE_WORDS = TILE_COLUMNS // 8
# The face light's row for a plane.
MEMORY, SHIFT = range(2)
# A pixel's change, in levels: up to the first it is noise, and from the second it is motion.
NOISE_LEVELS, MOTION_LEVELS = 5.0, 14.0


def fill(y: int, x: int, canvas: Array, level: int) -> None:
    canvas[y, x] = level


def copy(y: int, x: int, source: Array, canvas: Array) -> None:
    canvas[y, x] = source[y, x]


def stretch_rows(y: int, x: int, rows: Array, canvas: Array, step: float) -> None:
    """Fill the canvas from a few rows of its width. A quadratic spline leaves no creases."""
    position, last = (real(y) + 0.5) * step, rows.shape[0] - 1
    row = min(max(whole(position), 0), last)
    down = position - real(row)
    above, below = 0.5 * (1.0 - down) * (1.0 - down), 0.5 * down * down
    outer = above * rows[max(row - 1, 0), x] + below * rows[min(row + 1, last), x]
    canvas[y, x] = byte(outer + (1.0 - above - below) * rows[row, x])


def quad_mean(y: int, x: int, plane: Array, half: Array) -> None:
    upper = int(plane[2 * y, 2 * x]) + int(plane[2 * y, 2 * x + 1])
    lower = int(plane[2 * y + 1, 2 * x]) + int(plane[2 * y + 1, 2 * x + 1])
    half[y, x] = (upper + lower + 2) >> 2


def quad_mean_of_speaker(y: int, x: int, plane: Array, alpha: Array, half: Array) -> None:
    """Weighted by alpha, so that the room's colour does not seep into the outline."""
    left, left_cover = _weighted(plane, alpha, 2 * y, 2 * x, 1.0, 1.0)
    right, right_cover = _weighted(plane, alpha, 2 * y, 2 * x + 1, 1.0, 1.0)
    half[y, x] = whole((left + right) / max(left_cover + right_cover, 1.0) + 0.5)


def find_speaker(y: int, x: int, quad_alpha: Array, occupied: Array) -> None:
    """One call is a tile of quads. `quad_alpha` is padded to whole tiles, and read as uint64."""
    bits = np.uint64(0)
    for row in range(TILE_ROWS):
        for word in range(TILE_WORDS):
            bits |= quad_alpha[TILE_ROWS * y + row, TILE_WORDS * x + word]
    occupied[y, x] = bits != 0


def choose_tiles(
    y: int, x: int, occupied: Array, reach: Array, luma: Array, chroma: Array, linger: int
) -> None:
    """Mark a tile of quads, and its four of luma: 2 if it shows some of the speaker.

    With `linger` 1, a tile that they have just left is marked once more, with 1.
    """
    top, bottom = _reached(reach, 0, y, occupied.shape[0])
    left, right = _reached(reach, 1, x, occupied.shape[1])
    mark = int(chroma[y, x]) >> 1 & linger
    for row in range(top, bottom):
        for column in range(left, right):
            mark |= 2 * int(occupied[row, column])
    chroma[y, x] = luma[2 * y, 2 * x] = luma[2 * y, 2 * x + 1] = mark
    luma[2 * y + 1, 2 * x] = luma[2 * y + 1, 2 * x + 1] = mark


def blend(
    y: int, x: int, plane: Array, alpha: Array, behind: Array, canvas: Array, speaker: Array
) -> None:
    """The speaker where the camera saw them, pixel for pixel."""
    canvas[y, x] = _over(behind[y, x], plane[y, x], alpha[y, x], speaker)


def blend_mirrored(
    y: int, x: int, plane: Array, alpha: Array, behind: Array, canvas: Array, speaker: Array
) -> None:
    # Unsigned, so that the index needs no check for wrapping and the loop vectorises.
    column = np.uint64(plane.shape[1] - 1 - x)
    canvas[y, x] = _over(behind[y, x], plane[y, column], alpha[y, column], speaker)


def resample_rows(y: int, x: int, plane: Array, alpha: Array, pairs: Array, speaker: Array) -> None:
    """The first half of moving the speaker: output row y, at camera columns x and x + 1.

    Both columns' premultiplied value and alpha share one word. The second half then needs one
    scattered load a pixel, and those are what resampling costs on a CPU.
    """
    rows = real(plane.shape[0])
    row = speaker[TOP] + real(y) * speaker[STEP_Y]
    fade = _fade(row, rows, speaker[FADE_TOP], speaker[FADE_BOTTOM])
    top = max(whole(clamp(row, 0.0, rows - 2.0)), 0)
    lower = fade * clamp(row - real(top), 0.0, 1.0)
    left = _packed(plane, alpha, top, x, fade - lower, lower)
    pairs[y, x] = left | _packed(plane, alpha, top, x + 1, fade - lower, lower) << 16


def blend_resampled(y: int, x: int, pairs: Array, canvas: Array, speaker: Array) -> None:
    """The second half: pick the column, clip, and blend."""
    columns = real(pairs.shape[1] + 1)
    column = speaker[LEFT] + real(x) * speaker[STEP_X]
    left = max(whole(clamp(column, 0.0, columns - 2.0)), 0)
    pair, across = pairs[y, left], clamp(column - real(left), 0.0, 1.0)
    value = mix(_byte_at(pair, 0), _byte_at(pair, 16), across)
    cover = mix(_byte_at(pair, 8), _byte_at(pair, 24), across) / 255.0
    beyond = _length(
        max(abs(real(y) - speaker[CLIP_Y]) - speaker[CLIP_ROWS], 0.0),
        max(abs(real(x) - speaker[CLIP_X]) - speaker[CLIP_COLUMNS], 0.0),
    )
    shown = speaker[OPACITY] * _inside(beyond, speaker[CLIP_RADIUS])
    shown *= _fade(column, columns, speaker[FADE_LEFT], speaker[FADE_RIGHT])
    behind = real(canvas[y, x])
    canvas[y, x] = byte(
        behind + shown * (value * speaker[GAIN] + cover * (speaker[OFFSET] - behind))
    )


def paint_disc(y: int, x: int, canvas: Array, disc: Array) -> None:
    """A disc with a rim and a soft glow around it."""
    distance = _length(real(y) - disc[0], real(x) - disc[1])
    radius, rim_radius, glow_radius = disc[2], disc[3], disc[4]
    fill, rim, glow, opacity = disc[5], disc[6], disc[7], disc[8]
    behind = real(canvas[y, x])
    near = clamp((glow_radius - distance) / (glow_radius - rim_radius), 0.0, 1.0)
    value = mix(behind, glow, 0.3 * near * near)
    value = mix(value, mix(rim, fill, _inside(distance, radius)), _inside(distance, rim_radius))
    canvas[y, x] = byte(mix(behind, value, opacity))


def paint_sprite(
    y: int, x: int, plane: Array, alpha: Array, canvas: Array, top: int, left: int
) -> None:
    """One call is a pixel of the sprite."""
    row, column = np.uint64(top + y), np.uint64(left + x)
    cover = real(alpha[y, x]) / 255.0
    canvas[row, column] = byte(mix(real(canvas[row, column]), real(plane[y, x]), cover))


def denoise(y: int, x: int, luma: Array, history: Array, light: Array) -> None:
    """A recursive mean over time, which lets go of whatever moves."""
    value, before = real(luma[y, x]), real(history[y, x])
    history[y, x] = byte(mix(value, before, light[MEMORY] * _still(abs(value - before))))


def balance(
    y: int, x: int, chroma: Array, luma: Array, luma_history: Array, history: Array, light: Array
) -> None:
    """Denoise U or V, and shift it by a share of the luma, so that black stays black.

    Colour changes too little to tell motion by, so the luma tells it too.
    """
    level, before = real(luma[2 * y, 2 * x]), real(history[y, x])
    value = real(chroma[y, x]) + light[SHIFT] * (level - BLACK)
    change = max(abs(value - before), abs(level - real(luma_history[2 * y, 2 * x])))
    history[y, x] = byte(mix(value, before, light[MEMORY] * _still(change)))


def _still(change: float) -> float:
    return ramp(change, MOTION_LEVELS, NOISE_LEVELS)


def _reached(reach: Array, axis: int, tile: int, count: int) -> tuple[int, int]:
    first = reach[axis, FIRST] + real(tile) * reach[axis, STEP]
    shown = reach[axis, SHOWN_FROM] <= real(tile) < reach[axis, SHOWN_TO]
    end = min(whole(first + reach[axis, SPAN] + 1.0), count)
    return max(whole(first), 0), end if shown else 0


def _over(behind: int, value: int, alpha: int, speaker: Array) -> int:
    cover = real(alpha) * (speaker[OPACITY] / 255.0)
    return byte(mix(real(behind), real(value) * speaker[GAIN] + speaker[OFFSET], cover))


def _weighted(
    plane: Array, alpha: Array, top: int, x: int, upper: float, lower: float
) -> tuple[float, float]:
    upper, lower = upper * real(alpha[top, x]), lower * real(alpha[top + 1, x])
    return upper * real(plane[top, x]) + lower * real(plane[top + 1, x]), upper + lower


def _packed(plane: Array, alpha: Array, top: int, x: int, upper: float, lower: float) -> int:
    value, cover = _weighted(plane, alpha, top, x, upper, lower)
    return whole(value / 255.0 + 0.5) | whole(cover + 0.5) << 8


def _byte_at(word: int, shift: int) -> float:
    return real(whole((int(word) >> shift) & 255))


def _fade(position: float, length: float, first_rate: float, last_rate: float) -> float:
    inside = min((position + 0.5) * first_rate, (length - 0.5 - position) * last_rate)
    inside = clamp(inside, 0.0, 1.0)
    return inside * inside * (3.0 - 2.0 * inside)


def _length(a: float, b: float) -> float:
    return real(sqrt(a * a + b * b))


def _inside(distance: float, radius: float) -> float:
    return clamp(radius - distance + 0.5, 0.0, 1.0)
