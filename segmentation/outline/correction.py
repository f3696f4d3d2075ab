"""Colour moves a method's outline by whole cells, where it is surer than the margin."""

from math import exp, sqrt
from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.colors import explain, room_look, speaker_look, sureness
from gpu_kernels.cpu import HOST, sequential
from gpu_kernels.maths import mix, ramp, real
from gpu_kernels.matting import GAIN, ROOM, SPEAKER, TRUST
from gpu_kernels.plate import sight
from segmentation.agreement import agree
from segmentation.cues.room import Room
from segmentation.grid import Grid
from segmentation.morphology import soften
from segmentation.outline.looks import Looks, look_at

BAND_SIGMA = 1.9  # in cells: how far off the finding may be
# Log-odds
KEEPS_SIDE, CUES_SAY = 2.0, 0.62  # the finding, and the share of its evidence
FAT = 0.45  # depth and the network both err outwards
COLOR_SAYS, LEARNED_ROOM_SAYS = 12.0, 2.4  # the second is added where the room is known
CUT_BOND, LEAST_BOND = 5.1, 0.24
SURE, CERTAIN = 2.1, 50.0  # the soft mask is 1; and nothing can overturn it
# The share of colour's word that smooth depth takes away, from this much evidence on.
DEPTH_SHARE, DEPTH_SURE = 0.93, 2.3  # a hand before a beige wall is still a hand
FAR_DEPTH_SHARE, HAIR_DEPTH_SHARE = 0.41, 0.13  # depth sees through hair, or fills its gaps
MEMORY_S = 0.06  # of a still cell
MOVING_FROM = 11.0  # times the noise, over Y, U and V
BLURRED = 0.18  # a cell that has just changed sides counts as this mixed


class Finding(NamedTuple):
    """What a method has found on the grid."""

    mask: Array
    evidence: Array  # log-odds
    color_bonds: Array  # across and down
    hair: Array  # 0-255
    smooth: Array  # of depth


class Correction:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.looks = Looks(shape)
        self.soft = np.zeros(shape, np.float32)  # the corrected mask, 0-1
        self.mixed = np.zeros(shape, np.float32)  # 0-1: it looks half transparent
        self._color = np.full((3, *shape), -1e3, np.float32)  # of the last frame

    def update(
        self, grid: Grid, found: Finding, room: Room, alike: Array, margin: float, elapsed_s: float
    ) -> None:
        belief, self.mixed[:] = found.mask.astype(np.float32), 0
        inside, close = soften(belief, BAND_SIGMA), soften(belief, 0.7)
        band = _list_band(inside, belief)
        self.looks.update(grid, band, close, inside, room, alike)
        colors = grid.color, self.looks.fields, room.color, room.seen, room.noise
        cues = inside, found.evidence, found.smooth, found.hair
        _judge(band, *colors, *cues, float(margin), belief, self.mixed)
        belief = agree(belief, CUT_BOND * found.color_bonds + LEAST_BOND, 1)
        state = exp(-elapsed_s / MEMORY_S), self._color, self.soft, self.mixed
        HOST.run(_steady, grid.shape, belief, grid.color, room.noise, *state)


@sequential
def _list_band(inside: Array, mask: Array) -> Array:
    """Return the cells near the outline. `mask` becomes log-odds that nothing can overturn."""
    band, count = np.empty((inside.size, 2), np.uint16), 0
    for y in range(inside.shape[0]):
        for x in range(inside.shape[1]):
            mask[y, x] = CERTAIN * (2.0 * mask[y, x] - 1.0)
        for x in range(inside.shape[1]):
            if 0.002 < inside[y, x] < 0.998:
                band[count, 0], band[count, 1] = y, x
                count += 1
    return band[:count]


@sequential
def _judge(
    band: Array,
    color: Array,
    looks: Array,
    learned: Array,
    seen: Array,
    noise: float,
    inside: Array,
    evidence: Array,
    smooth: Array,
    hair: Array,
    margin: float,
    belief: Array,
    mixed: Array,
) -> None:
    for n in range(len(band)):
        y, x = band[n, 0], band[n, 1]
        known, trust = _cell(learned, y, x), sight(seen[y, x]) * looks[y, x, TRUST]
        room = room_look(look_at(looks, y, x, ROOM), known, looks[y, x, GAIN], trust, noise)
        speaker = speaker_look(look_at(looks, y, x, SPEAKER), noise)
        as_room, as_speaker, as_mix, share = explain(_cell(color, y, x), speaker, room)
        belief[y, x] = KEEPS_SIDE * (2.0 * inside[y, x] - 1.0 - FAT) + CUES_SAY * evidence[y, x]
        if sureness(as_room, as_speaker, as_mix) > margin:
            pro = sqrt(sqrt(as_speaker + as_mix * ramp(share, 0.3, 0.7)))
            contra = sqrt(sqrt(as_room + as_mix * ramp(share, 0.7, 0.3)))
            says = COLOR_SAYS + LEARNED_ROOM_SAYS * trust
            near = mix(DEPTH_SHARE, HAIR_DEPTH_SHARE, real(hair[y, x]) / 255.0)
            holds = near if evidence[y, x] > 0.0 else FAR_DEPTH_SHARE
            says *= 1.0 - holds * smooth[y, x] * ramp(abs(evidence[y, x]), 0.0, DEPTH_SURE)
            belief[y, x] += says * (pro - contra) / (pro + contra + 1e-9)
            midway = 4.0 * share * (1.0 - share)
            mixed[y, x] = midway * as_mix / (as_mix + as_room + as_speaker)


def _cell(planes: Array, y: int, x: int) -> tuple[float, float, float]:
    return planes[0, y, x], planes[1, y, x], planes[2, y, x]


def _steady(
    y: int,
    x: int,
    belief: Array,
    color: Array,
    noise: float,
    memory: float,
    before: Array,
    soft: Array,
    mixed: Array,
) -> None:
    """Where the colour stays, so does the outline. Where it leaps, motion has blurred it."""
    change = 0.0
    for channel in range(3):
        change += abs(color[channel, y, x] - before[channel, y, x])
        before[channel, y, x] = color[channel, y, x]
    now, still = ramp(belief[y, x], -SURE, SURE), ramp(change / noise, MOVING_FROM, 0.0)
    mixed[y, x] += BLURRED * abs(now - soft[y, x]) * (1.0 - still)
    near_outline = real(abs(belief[y, x]) < 0.6 * CERTAIN)  # who is hidden must go at once
    soft[y, x] = mix(now, soft[y, x], memory * still * near_outline)
