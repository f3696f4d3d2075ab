"""Local colour models of the speaker and the room: Boucher's F and B.

Each is a weighted mean and variance. The weights fall off exponentially, so the nearest sure
cells always dominate, however far away they are. Only a band along the outline is worked on.
"""

from math import sqrt

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.colors import Gaussian
from gpu_kernels.cpu import sequential
from gpu_kernels.fields import COLOR_FIELDS, GAIN, ROOM, SPEAKER, TRUST
from gpu_kernels.maths import clamp, mix, ramp, real
from segmentation.background.model import Background
from segmentation.grid import Grid

FALL = 0.45  # of the weight, from one cell to the next
THIN = 0.003  # a finger, or a gap between two, has no deep cells: its own count this little
# For the speaker, a cell counts this little if it looks like a mix, or has the room's colour.
MIXED_WEIGHT, ALIKE_WEIGHT = 0.01, 0.07
TRUST_WITHIN, TRUST_RANGE = 6.0, 3.0  # misfit of the background model, in levels over the noise
UNEVEN, SHADED = 0.4, 0.25  # a shadow adds to the misfit, by its ripple and by its depth
# Six sums for each model, and four for how the background model fits.
SUMS, ROOM_SUMS, FIT_SUMS = 16, 6, 12


class ColorModels:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.fields = np.zeros((*shape, COLOR_FIELDS), np.float32)
        self._sums = np.zeros((*shape, SUMS), np.float32)

    def update(
        self,
        grid: Grid,
        band: Array,
        close: Array,
        inside: Array,
        background: Background,
        alike: Array,
    ) -> None:
        """`band` lists cells row by row as y, x; `close` and `inside` are blurs of the mask."""
        room = background.model.color, background.model.seen
        _weigh(band, grid.color, close, inside, alike, *room, self.fields, self._sums)
        _spread(band, self._sums)
        _average(band, self._sums, background.noise, self.fields)


def gaussian_at(fields: Array, y: int, x: int, first: int) -> Gaussian:
    color = fields[y, x, first], fields[y, x, first + 1], fields[y, x, first + 2]
    return color, (fields[y, x, first + 3], fields[y, x, first + 4])


@sequential
def _weigh(
    band: Array,
    color: Array,
    close: Array,
    inside: Array,
    alike: Array,
    room: Array,
    seen: Array,
    fields: Array,
    sums: Array,
) -> None:
    for n in range(len(band)):
        y, x = band[n, 0], band[n, 1]
        luma, blue, red = color[0, y, x], color[1, y, x], color[2, y, x]
        # The last frame's models tell mixed cells from pure ones, so hair gets its own colour.
        along = length = 30.0
        for c in range(3):
            gap = fields[y, x, SPEAKER + c] - fields[y, x, ROOM + c]
            along += (color[c, y, x] - fields[y, x, ROOM + c]) * gap
            length += gap * gap
        share = clamp((along - 15.0) / length, 0.0, 1.0)
        weight = _inner_weight(close[y, x], inside[y, x], 0.35) * mix(MIXED_WEIGHT, 1.0, share**4)
        _add(sums, y, x, 0, weight * mix(1.0, ALIKE_WEIGHT, real(alike[y, x])), luma, blue, red)
        weight = _inner_weight(1.0 - close[y, x], 1.0 - inside[y, x], 0.6)
        _add(sums, y, x, ROOM_SUMS, weight, luma, blue, red)

        weight *= seen[y, x]
        ratio = (luma + 4.0) / (room[0, y, x] + 4.0)
        gain = clamp(ratio, 0.5, 1.3)
        tint = abs(blue - gain * room[1, y, x]) + abs(red - gain * room[2, y, x])
        sums[y, x, FIT_SUMS] = weight
        sums[y, x, FIT_SUMS + 1] = weight * gain
        sums[y, x, FIT_SUMS + 2] = weight * gain * gain
        sums[y, x, FIT_SUMS + 3] = weight * (tint + abs(ratio - gain) * room[0, y, x])


def _inner_weight(close: float, inside: float, start: float) -> float:
    return ramp(close, 0.6, 1.0) ** 2 * (THIN + ramp(inside, start, 1.0) ** 2) + 1e-12


def _add(
    sums: Array, y: int, x: int, first: int, weight: float, luma: float, blue: float, red: float
) -> None:
    sums[y, x, first] = weight
    sums[y, x, first + 1] = weight * luma
    sums[y, x, first + 2] = weight * blue
    sums[y, x, first + 3] = weight * red
    sums[y, x, first + 4] = weight * luma * luma
    sums[y, x, first + 5] = weight * (blue * blue + red * red)


@sequential
def _spread(band: Array, sums: Array) -> None:
    """A recursive filter in each of the four directions. Outside the band, all sums are 0."""
    rows, columns, count = sums.shape  # a loop of known length would be unrolled, not vectorised
    flat = sums.reshape(-1)
    for down, across in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        for step in range(len(band)):
            n = max(step if down + across > 0 else len(band) - 1 - step, 0)
            y, x = int(band[n, 0]), int(band[n, 1])
            if 0 <= y - down < rows and 0 <= x - across < columns:
                target = max((y * columns + x) * SUMS, 0)
                source = max(target - (down * columns + across) * SUMS, 0)
                for total in range(count):
                    flat[target + total] += FALL * flat[source + total]


@sequential
def _average(band: Array, sums: Array, noise: float, fields: Array) -> None:
    """It leaves the sums at 0."""
    for n in range(len(band)):
        y, x = band[n, 0], band[n, 1]
        _moments(sums, y, x, 0, fields, SPEAKER)
        _moments(sums, y, x, ROOM_SUMS, fields, ROOM)
        scale = 1.0 / (sums[y, x, FIT_SUMS] + 1e-6)
        gain = (sums[y, x, FIT_SUMS + 1] + 1e-6) * scale
        uneven = sqrt(max((sums[y, x, FIT_SUMS + 2] + 1e-6) * scale - gain * gain, 0.0))
        misfit = (
            sums[y, x, FIT_SUMS + 3] * scale
            + (UNEVEN * uneven + SHADED * abs(1.0 - gain)) * fields[y, x, ROOM]
        )
        fields[y, x, GAIN] = gain
        fits = ramp(misfit - 2.0 * noise - TRUST_WITHIN, TRUST_RANGE, 0.0)
        fields[y, x, TRUST] = fits * sums[y, x, FIT_SUMS] * scale  # 0 where nothing near is known
        for total in range(SUMS):
            sums[y, x, total] = 0.0


def _moments(sums: Array, y: int, x: int, first: int, fields: Array, model: int) -> None:
    scale = 1.0 / sums[y, x, first]
    luma = fields[y, x, model] = sums[y, x, first + 1] * scale
    blue = fields[y, x, model + 1] = sums[y, x, first + 2] * scale
    red = fields[y, x, model + 2] = sums[y, x, first + 3] * scale
    fields[y, x, model + 3] = max(sums[y, x, first + 4] * scale - luma * luma, 0.0)
    fields[y, x, model + 4] = max(
        0.5 * (sums[y, x, first + 5] * scale - blue * blue - red * red), 0.0
    )
