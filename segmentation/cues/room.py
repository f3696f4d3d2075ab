"""The room behind the speaker, learned wherever it shows. `outline.plate` holds its fine detail."""

from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST, sequential
from gpu_kernels.maths import clamp, mix, ramp, real
from segmentation.cues.relief import tolerance
from segmentation.grid import Grid

MEMORY_S = 1.2
KNOWN_AFTER_S = 0.54
SETTLING_S = 2.0  # what has arrived and is no person is furniture after this long
DARKEST_SHADOW = 0.7
NEARER_FROM, NEARER_TO = 1.1, 2.3  # in tolerances
ALIKE_WITHIN, UNLIKE_FROM = 3.6, 3.3  # in variances
LIGHT_SAMPLES = 400
RELIGHT_FROM = 0.015  # a smaller change of the light is left to the local gain
LOST_SHARE = 0.45  # when this much of the room has changed at once, the camera has moved
LOST_SHARE_OF_SCAN = 0.8  # until the speaker has been found, they may hide much of it

_TO_RGB = np.array([[1, 0, 1.371], [1, -0.336, -0.698], [1, 1.732, 0]], np.float32)
_TO_YUV = np.linalg.inv(_TO_RGB)


class Comparison(NamedTuple):
    """A frame against the room. Each is 0-1, and 0 where the frame or the room does not say."""

    nearer: Array  # something has come in front of the room
    level: Array  # it is at the room's depth
    alike: Array  # it has the room's colour
    unlike: Array  # it has another, and no shadow explains that
    blocked: Array  # and it hides the room's depth, as a hand does that is too close to measure


class Room:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.color = np.zeros((3, *shape), np.float32)
        self.nearness = np.zeros(shape, np.float32)
        # The share of the last frame that was learned, and how well the colour is known, each 0-1.
        self.lesson = np.zeros((2, *shape), np.float32)
        self.seen = self.lesson[1]
        self.noise = 2.0  # of a cell's luma
        self.scanned = False
        self._just_scanned = False
        self._waited_s = np.zeros(shape, np.float32)
        self._unlike = np.zeros(shape, np.float32)  # in this frame
        self._open = np.zeros(shape, np.uint8)  # where the room showed in the last frame

    def follow_light(self, grid: Grid) -> Array | None:
        """Follow exposure, white balance and lamps. Return the colour matrix, if there was one."""
        gains, misfit = _fit_light(grid.color, self.color, self.seen, self._open, _TO_RGB)
        if misfit >= 0:
            self.noise = mix(self.noise, clamp(1.5 * misfit, 0.7, 6.0), 0.2)
        if max(abs(gain - 1) for gain in gains.tolist()) < RELIGHT_FROM:
            return None
        relight: Array = (_TO_YUV * gains) @ _TO_RGB
        self.color[:] = np.tensordot(relight, self.color, 1)
        return relight

    def compare(self, grid: Grid) -> Comparison:
        """A room that no longer fits is forgotten first."""
        planes = np.empty((5, *grid.shape), np.float32)
        room = self.color, self.seen, self.nearness
        HOST.run(_compare, grid.shape, grid.color, grid.nearness, *room, self.noise, *planes)
        comparison = Comparison(*planes)
        changed = _changed_share(
            grid.color[0], self.color[0], self.seen, self._open, comparison, self.noise
        )
        if changed > (LOST_SHARE_OF_SCAN if self._just_scanned else LOST_SHARE):
            self.seen[:] = self.nearness[:] = planes[:] = 0
            self.scanned = False
        self._unlike = comparison.unlike
        return comparison

    def learn(self, grid: Grid, showing: Array, elapsed_s: float) -> None:
        """`showing` is 1 where there surely is nobody."""
        room = *self.color, self.nearness, self._waited_s, *self.lesson
        frame = grid.color, grid.nearness, self._unlike, showing
        HOST.run(_learn, grid.shape, *frame, *room, float(elapsed_s))
        self._open, self._just_scanned = showing, False

    def scan(self, grid: Grid, frames: int) -> None:
        """Learn one of so many frames of the empty room."""
        self.learn(grid, np.ones(grid.shape, np.uint8), 1.001 * KNOWN_AFTER_S / frames)
        self.scanned = self._just_scanned = True

    def doubt(self, cells: Array, elapsed_s: float) -> None:
        """Slowly unlearn cells whose only claim to be a person is that they differ from it."""
        cv2.subtract(self.seen, elapsed_s / SETTLING_S, self.seen, cells)  # type: ignore[call-overload]
        np.maximum(self.seen, 0, out=self.seen)


@sequential
def _fit_light(
    now: Array, then: Array, seen: Array, showing: Array, to_rgb: Array
) -> tuple[Array, float]:
    """The median gain of red, green and blue, and the median misfit of luma; -1 if unknown."""
    (rows, columns), step = seen.shape, max(int(np.sqrt(seen.size / LIGHT_SAMPLES)), 1)
    samples, count = np.empty((5, (rows // step + 1) * (columns // step + 1)), np.float32), 0
    for y in range(step // 2, rows, step):
        for x in range(step // 2, columns, step):
            if showing[y, x] and seen[y, x] > 0.0 and 8.0 < then[0, y, x] < 205.0:
                for c in range(3):
                    samples[c, count] = _level(now, y, x, to_rgb, c) / _level(then, y, x, to_rgb, c)
                samples[3, count], samples[4, count] = now[0, y, x], then[0, y, x]
                count += 1
    gains = np.ones(3, np.float32)
    if count < 20:
        return gains, -1.0
    for c in range(3):
        gains[c] = _median(samples[c, :count])
    for n in range(count):
        samples[3, n] = abs(samples[3, n] - gains[1] * samples[4, n])
    return gains, _median(samples[3, :count])


def _level(color: Array, y: int, x: int, to_rgb: Array, channel: int) -> float:
    tint = to_rgb[channel, 1] * color[1, y, x] + to_rgb[channel, 2] * color[2, y, x]
    return max(real(color[0, y, x] + tint), 1.0)


def _median(values: Array) -> float:
    """By bisection, which vectorises; Numba's own takes seconds to compile."""
    low, high = 0.0, 16.0
    for _ in range(16):
        middle, below = 0.5 * (low + high), 0
        for n in range(len(values)):
            below += values[n] < middle
        low, high = (middle, high) if 2 * below < len(values) else (low, middle)
    return high


@sequential
def _changed_share(
    now: Array, then: Array, seen: Array, showing: Array, comparison: Comparison, noise: float
) -> float:
    """Of the room's cells, or of its edges if that is more: a plain wall hides a knock."""
    cells = changed = edges = moved = 0.0
    for y in range(0, seen.shape[0] - 1, 2):
        for x in range(0, seen.shape[1] - 1, 2):
            if showing[y, x] and min(seen[y, x], seen[y + 1, x + 1]) > 0.5:
                cells += 1.0
                changed += max(comparison.unlike[y, x], comparison.nearer[y, x])
                step = then[y + 1, x + 1] - then[y, x]
                if abs(step) > 6.0 + 3.0 * noise and comparison.nearer[y, x] < 0.5:
                    edges += 1.0
                    if abs(now[y + 1, x + 1] - now[y, x] - step) > 0.6 * abs(step):
                        moved += 1.0
    return max(changed / (cells + 100.0), moved / (edges + 20.0))


def _misfit(color: Array, room: Array, y: int, x: int, gain: float, noise: float) -> float:
    """How far a cell's colour is from the room's, in variances."""
    luma = (color[0, y, x] - gain * room[0, y, x]) / (noise + 0.02 * room[0, y, x])
    blue, red = color[1, y, x] - gain * room[1, y, x], color[2, y, x] - gain * room[2, y, x]
    return real(luma * luma + (blue * blue + red * red) / (0.6 * noise + 0.7) ** 2)


def _ahead(near: float, room_near: float) -> float:
    """How far in front of the room, in tolerances; 0 if either is not measured."""
    return (near - room_near) / tolerance(room_near) if min(near, room_near) > 0.0 else 0.0


def _compare(
    y: int,
    x: int,
    color: Array,
    nearness: Array,
    room_color: Array,
    seen: Array,
    room_nearness: Array,
    noise: float,
    nearer: Array,
    level: Array,
    alike: Array,
    unlike: Array,
    blocked: Array,
) -> None:
    near, room_near, known = nearness[y, x], room_nearness[y, x], seen[y, x]
    ahead = _ahead(near, room_near)
    nearer[y, x] = ramp(ahead, NEARER_FROM, NEARER_TO)
    level[y, x] = known * ramp(abs(ahead), 1.6, 0.8) if min(near, room_near) > 0.0 else 0.0
    misfit = _misfit(color, room_color, y, x, 1.0, noise)
    alike[y, x] = known * ramp(misfit, 3.5 * ALIKE_WITHIN, ALIKE_WITHIN)
    shade = clamp(color[0, y, x] / (room_color[0, y, x] + 0.1), DARKEST_SHADOW, 1.05)
    misfit = _misfit(color, room_color, y, x, shade, noise)
    unlike[y, x] = known * ramp(misfit, UNLIKE_FROM, 3.5 * UNLIKE_FROM)
    blocked[y, x] = unlike[y, x] if (near == 0.0) & (room_near > 0.0) else 0.0


def _learn(
    y: int,
    x: int,
    color: Array,
    nearness: Array,
    unlike: Array,
    showing: Array,
    room_y: Array,
    room_u: Array,
    room_v: Array,
    room_nearness: Array,
    waited_s: Array,
    shares: Array,
    seen: Array,
    elapsed_s: float,
) -> None:
    near, room_near = nearness[y, x], room_nearness[y, x]
    ahead = _ahead(near, room_near)
    free, waited = showing[y, x] > 0, waited_s[y, x] + elapsed_s
    arrived = (ahead > NEARER_TO) | ((near == 0.0) & (unlike[y, x] > 0.5))
    waited_s[y, x] = waited if free & arrived else 0.0
    settled = waited > SETTLING_S
    free &= (not arrived) | settled

    # Nothing is ever behind the room: what was taken for it has gone, and its colour with it.
    known = seen[y, x] * (0.0 if (ahead < -2.0 * NEARER_TO) | settled else 1.0)
    gained, memory = elapsed_s / KNOWN_AFTER_S + 1e-6, min(elapsed_s / MEMORY_S, 1.0)
    share = (gained / (known + gained) if known < 1.0 else memory) if free else 0.0
    room_y[y, x] = mix(room_y[y, x], color[0, y, x], share)
    room_u[y, x] = mix(room_u[y, x], color[1, y, x], share)
    room_v[y, x] = mix(room_v[y, x], color[2, y, x], share)
    shares[y, x], seen[y, x] = share, min(known + gained, 1.0) if free else known

    sudden = (room_near == 0.0) | (abs(ahead) > NEARER_TO)
    told = (free | (ahead < -NEARER_TO)) & (near > 0.0)
    room_nearness[y, x] = mix(room_near, near, (1.0 if sudden else share) if told else 0.0)
