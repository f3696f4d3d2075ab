"""The uncertainty zone: colour moves the outline by whole cells, and says where it is wispy."""

from math import sqrt

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.colors import explain, room_look, speaker_look, sureness
from gpu_kernels.cpu import HOST, sequential
from gpu_kernels.maths import clamp, mix, ramp
from gpu_kernels.matting import GAIN, ROOM, SPEAKER, TRUST
from gpu_kernels.plate import sight
from segmentation.agreement import agree
from segmentation.cues.room import Room
from segmentation.grid import Grid
from segmentation.morphology import soften
from segmentation.outline.looks import Looks, look_at

BAND_SIGMA = 2.2  # in cells: how far off the finding may be
# Log-odds
KEEPS_SIDE = 3.0
FAT = 0.1  # depth and the network both err outwards
COLOR_SAYS = 3.0
LEARNED_ROOM_SAYS = 1.5
CUES_SAY = 0.3
CUT_BOND = 1.5
# The zone's width, in cells
EDGE_SIGMA = 1.0
HAIR_SIGMA = 2.0
INSET = 0.1
WISPY_FROM = 0.1  # the share of mixed cells nearby
WISPY_RANGE = 0.25
HAIR_SHARE = 0.7
MIX_PULL = 0.3


class Zone:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.looks = Looks(shape)
        # The prior that a cell is the speaker, between 0 and 1 in the zone; and how wispy it is.
        self.planes = np.zeros((2, *shape), np.float32)

    def mark(
        self,
        grid: Grid,
        mask: Array,
        evidence: Array,
        color_bonds: Array,
        hair: Array,
        room: Room,
        alike: Array,
        margin: float,
    ) -> Array:
        """Return the corrected mask."""
        inside = soften(mask, BAND_SIGMA)
        band = _list_band(inside)
        self.looks.update(grid, band, mask, inside, room, alike)
        belief = np.where(mask, np.float32(50), np.float32(-50))
        mixed = np.zeros((2, *grid.shape), np.float32)
        known = room.color, room.seen, room.noise
        _judge(band, grid.color, self.looks.fields, *known, inside, evidence, margin, belief, mixed)
        across, down = CUT_BOND * color_bonds + 0.1
        mask = (agree(belief, across, down, 1) > 0).view(np.uint8)
        widths = soften(mask, EDGE_SIGMA), soften(mask, HAIR_SIGMA)
        HOST.run(_prior, grid.shape, *widths, soften(mixed[0], 1.5), mixed, hair, self.planes)
        return mask


@sequential
def _list_band(inside: Array) -> Array:
    band, count = np.empty((inside.size, 2), np.uint16), 0
    for y in range(inside.shape[0]):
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
            belief[y, x] += says * (pro - contra) / (pro + contra + 1e-9)
            mixed[0, y, x] = (
                as_mix / (as_mix + as_room + as_speaker + 1e-30) * 4.0 * share * (1.0 - share)
            )
            mixed[1, y, x] = share


def _cell(planes: Array, y: int, x: int) -> tuple[float, float, float]:
    return planes[0, y, x], planes[1, y, x], planes[2, y, x]


def _prior(
    y: int, x: int, narrow: Array, wide: Array, wispy: Array, mixed: Array, hair: Array, zone: Array
) -> None:
    wisps = max(ramp(wispy[y, x] - WISPY_FROM, 0.0, WISPY_RANGE), HAIR_SHARE / 255.0 * hair[y, x])
    prior = mix(narrow[y, x], wide[y, x], wisps)
    prior = mix(prior, mixed[1, y, x], MIX_PULL * wisps * mixed[0, y, x])
    prior -= INSET * prior * (1.0 - prior)
    zone[0, y, x], zone[1, y, x] = clamp(0.5 + 1.02 * (prior - 0.5), 0.0, 1.0), wisps
