"""Weighs the cues against each other: log-odds that a cell is the speaker, and what a cut costs.

A missing cue is 0 everywhere, so any subset of them works.
"""

from typing import NamedTuple

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST
from gpu_kernels.maths import mix, ramp, real
from segmentation.cues.relief import Relief, tolerance
from segmentation.cues.room import Comparison
from segmentation.grid import Grid

DOUBT = 0.11  # with no evidence at all, it is hidden
# The network
NETWORK_YES, NETWORK_NO = 1.8, 0.84
NETWORK_SURE = 0.8  # more again where it is saturated
STALE_SHARE = 0.38  # what is left of its word where the picture has changed since
# Depth
BEYOND_REACH = 7.0
LIMB_REACH_M = 0.2  # an arm may be stretched back this much further
STANDS_CLEAR = 3.5  # and the network or its motion speaks for it
BARE_ARM = 6.0  # slender, skin-coloured and in front: it needs neither
HELD_BEHIND = 1.1  # in tolerances: only an arm reaches further back than the trunk
FLAT, LYING = 1.4, 1.1  # a wall or a sofa; a desk or the floor
ARRIVED, AT_ROOM_DEPTH = 3.2, 2.5  # against the learned room
TOO_CLOSE = 1.5  # a new hole in it
EDGE_SHARE = 0.63  # stereo depth is fat and speckled at edges
HAIR_SHARE = 0.7  # depth sees through hair
FAT, HOLE, HAIR_HOLE, SHADOW = 0.12, 0.89, 0.11, 6.0  # each beside something far
# Colour against the learned room
ALIKE, UNLIKE = 7.0, 3.0
CAMOUFLAGE_SHARE = 0.85  # of ALIKE, which goes where depth is sure that something has come
# Time
MOVES, CROWD_DOUBT = 0.18, 0.55  # a change is the speaker arriving, or in a crowd someone else
STAYS, STAYS_IN_CROWD = 0.33, 0.7  # a cell that has not changed keeps its side
VETO = 3.0  # of a bystander, a chair's back and a desk
# Cuts between neighbours
BOND, LEAST_BOND = 3.7, 0.28
COLOR_STEP = 4.2  # in levels: it halves a bond
SURFACE_BOND = 0.094  # the share that smooth depth keeps across a step in colour
STEP_BOND = 0.45  # the share that is left across a step in depth


class Hints(NamedTuple):
    """What the other cues make of each cell, 0-1."""

    person: Array  # 0.5 says nothing
    fresh: Array
    may_be_held: Array  # it moves, or has not had the time to
    slender: Array  # it stands clear, and is no wider than a limb
    changed: Array
    skin: Array
    hair: Array  # 0-255
    furniture: Array
    bystanders: Array
    crowded: Array  # others are near
    before: Array  # the last frame's speaker


def weigh(
    grid: Grid, relief: Relief, room: Comparison, hints: Hints, trunk: float, limit: float
) -> Array:
    """`trunk` is the speaker's nearness, and `limit` that at which their reach ends."""
    evidence = np.empty(grid.shape, np.float32)
    planes = grid.nearness, *relief[1:], *room, *hints
    HOST.run(_weigh, grid.shape, *planes, float(trunk), float(limit), evidence)
    return evidence


def bonds(grid: Grid, relief: Relief, noise: float) -> Array:
    """Across and down by colour and depth, then across and down by colour alone."""
    costs = np.empty((4, *grid.shape), np.float32)
    inner = grid.shape[0] - 1, grid.shape[1] - 1
    HOST.run(_bonds, inner, grid.color, grid.nearness, relief.smooth, noise, costs)
    costs[:, -1], costs[:, :, -1] = costs[:, -2], costs[:, :, -2]
    return costs


def _weigh(
    y: int,
    x: int,
    nearness: Array,
    smooth: Array,
    clear: Array,
    lying: Array,
    filled: Array,
    shadow: Array,
    nearer: Array,
    level: Array,
    alike: Array,
    unlike: Array,
    blocked: Array,
    person: Array,
    fresh: Array,
    may_be_held: Array,
    slender: Array,
    changed: Array,
    skin: Array,
    hair: Array,
    furniture: Array,
    bystanders: Array,
    crowded: Array,
    before: Array,
    trunk: float,
    limit: float,
    evidence: Array,
) -> None:
    says = 2.0 * person[y, x] - 1.0
    by_network = says * ((NETWORK_YES if says > 0.0 else NETWORK_NO) + NETWORK_SURE * says**8)
    by_network *= mix(STALE_SHARE, 1.0, fresh[y, x])

    # Depth may add what came with the body, but not what was always there.
    in_front = ramp(trunk - nearness[y, x], HELD_BEHIND * tolerance(trunk), 0.0)
    is_limb, came = real(slender[y, x]), nearer[y, x]
    belongs = max(may_be_held[y, x] * max(in_front, is_limb), ramp(says, -0.9, 0.0))
    stands = max(STANDS_CLEAR * clear[y, x] * belongs, BARE_ARM * in_front * is_limb * skin[y, x])
    within = max(stands * (1.0 - level[y, x]), ARRIVED * came)
    scenery = FLAT * (1.0 - clear[y, x]) + LYING * lying[y, x]
    within -= AT_ROOM_DEPTH * level[y, x] + scenery * (1.0 - came)
    limit /= 1.0 + LIMB_REACH_M * is_limb * limit
    trust = mix(EDGE_SHARE, 1.0, smooth[y, x]) if nearness[y, x] > 0.0 else 0.0
    wisps = real(hair[y, x]) / 255.0
    beyond = BEYOND_REACH * mix(1.0, HAIR_SHARE, wisps)
    far = _beyond(nearness[y, x], limit)
    by_depth = trust * mix(within, -beyond, far)
    rim = (mix(HOLE, HAIR_HOLE, wisps) if nearness[y, x] == 0.0 else FAT) * (1.0 - smooth[y, x])
    by_depth -= (rim + SHADOW * shadow[y, x]) * _beyond(filled[y, x], limit)
    too_close = TOO_CLOSE * blocked[y, x] * (1.0 - shadow[y, x]) if trunk > 0.0 else 0.0

    # These say that someone is here, or that nobody is, but not who.
    anyone = max(by_network, 0.0) + too_close + MOVES * changed[y, x] * (1.0 - real(before[y, x]))
    anyone += UNLIKE * unlike[y, x] * (1.0 - level[y, x] * smooth[y, x])
    camouflaged = CAMOUFLAGE_SHARE * came * smooth[y, x]
    nobody = max(-by_network, 0.0) + ALIKE * alike[y, x] * (1.0 - camouflaged) + DOUBT

    # So in a crowd, only depth and habit say whose a cell is.
    confused = min(2.0 * crowded[y, x], 1.0) * (far if nearness[y, x] > 0.0 else 1.0)
    stays = mix(STAYS, STAYS_IN_CROWD, confused) * (1.0 - changed[y, x])
    total = by_depth + mix(anyone, -CROWD_DOUBT * changed[y, x], confused) - nobody
    total += stays * (2.0 * real(before[y, x]) - 1.0)
    vetoed = (bystanders[y, x] > 0) | ((furniture[y, x] > 0) & (came < 0.5))
    evidence[y, x] = min(total, -VETO) if vetoed else total


def _beyond(nearness: float, limit: float) -> float:
    return ramp(nearness, 1.03 * limit + 1e-3, 0.97 * limit) if nearness > 0.0 else 0.0


def _bonds(
    y: int, x: int, color: Array, nearness: Array, smooth: Array, noise: float, costs: Array
) -> None:
    costs[0, y, x], costs[2, y, x] = _bond(color, nearness, smooth, y, x, y, x + 1, noise)
    costs[1, y, x], costs[3, y, x] = _bond(color, nearness, smooth, y, x, y + 1, x, noise)


def _bond(
    color: Array, nearness: Array, smooth: Array, y: int, x: int, y2: int, x2: int, noise: float
) -> tuple[float, float]:
    luma = color[0, y, x] - color[0, y2, x2]
    blue, red = color[1, y, x] - color[1, y2, x2], color[2, y, x] - color[2, y2, x2]
    step = (COLOR_STEP + noise) ** 2
    same_color = step / (step + luma * luma + 4.0 * (blue * blue + red * red))
    a, b = nearness[y, x], nearness[y2, x2]
    same_depth = ramp(abs(a - b) / tolerance(max(a, b)), 2.0, 0.7) if min(a, b) > 0.0 else 1.0
    same = max(same_color, SURFACE_BOND * min(smooth[y, x], smooth[y2, x2]))
    return LEAST_BOND + BOND * same * mix(STEP_BOND, 1.0, same_depth), same_color
