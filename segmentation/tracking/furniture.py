"""The chair, the desk and what stands on it, where the network has taken them for the speaker."""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.depth.surfaces import Surfaces
from segmentation.morphology import closed, dilate, erode, opened
from segmentation.observation import Observation
from segmentation.regions import Regions, fraction, joined
from segmentation.tracking.people import TRUNK_M, People

KNOWN = 0.85  # of a body
SURE, CERTAIN = 0.9, 0.95  # the network's probability
RIM_CELLS, LEAST_CELLS, APART_M = 4, 30, 0.2
# A chair's back is a plateau on both sides of the head or the shoulders. A far arm is rounder.
GENTLE_SPREAD, FLAT_SPREAD = 1.2, 0.6  # in tolerances: at most, and on average
TALL_M, BELOW_CROWN_M, FARTHEST_M = 0.08, 0.5, 1.6
BESIDE_M = 0.13  # more than half a head
STRAIGHT = 0.5  # of the picture's width: no arm has so long a level edge


def find(seen: Observation, surfaces: Surfaces, person: Array, depth_m: float) -> Array:
    """The cells of `person` that are furniture. Only a rough mask is doubted for its shape."""
    found = known(seen, surfaces, person) | _unsure(seen, surfaces, person)
    if seen.detection is None or seen.detection.guide is None:
        found |= _backrest(seen, surfaces, person, depth_m) | _desk(seen, surfaces, person, depth_m)
    return found


def is_room(seen: Observation, bodies: Regions) -> Array:
    """Whether each body looks as the room is known to there: a portrait, or an empty chair."""
    is_known: Array = bodies.mean(seen.room.known) > KNOWN
    return is_known & ~bodies.touch(seen.room.moved)


def unchanged(seen: Observation, person: Array, before: People) -> Array:
    """Without depth: patches that the network newly takes in, though they look as the room did."""
    new = person & seen.room.known & ~before.own
    if seen.detection and seen.detection.guide is not None:  # it can tell black from black
        new &= (seen.detection.probability < CERTAIN) | before.others
    return person & dilate(opened(new, 1), 1)


def known(seen: Observation, surfaces: Surfaces, person: Array) -> Array:
    """What has the room's colour and depth. A learned room may hold a missed part of the speaker,
    so without a scan the network must be sure of little of its surface."""
    same = opened(person & seen.room.known & seen.room.level, 1)
    if same.any() and not seen.scanned:
        pieces = Regions(surfaces.smooth)
        doubted = same & (seen.detection.probability < SURE) if seen.detection else 0 * same
        same &= pieces.cells(pieces.mean(person & ~doubted) < 0.5)
    return person & dilate(same, 1)


def _unsure(seen: Observation, surfaces: Surfaces, person: Array) -> Array:
    """Still patches that the network is unsure of, and that depth parts from the body beside."""
    if seen.detection is None:
        return np.zeros_like(person)
    sure = opened(person & (seen.detection.probability > SURE), 1)
    if not (unsure := opened(person & ~dilate(sure, 1), 1)).any():
        return unsure
    patches, depth_m = Regions(unsure), seen.grid.depth_m
    is_apart = (patches.areas > LEAST_CELLS) & (patches.mean(seen.room.arrived) < 0.2)
    for n in np.flatnonzero(is_apart):
        beside_m = depth_m[(dilate(patches.only(n), RIM_CELLS) & sure & (depth_m > 0)) > 0]
        apart = abs(depth_m - np.median(beside_m)) > APART_M if beside_m.size else 0
        is_apart[n] = fraction(surfaces.smooth & apart, patches.only(n)) > 0.2
    return dilate(patches.cells(is_apart), RIM_CELLS) & person & ~sure


def _backrest(seen: Observation, surfaces: Surfaces, person: Array, depth_m: float) -> Array:
    is_back = seen.grid.depth_m > depth_m + TRUNK_M
    gentle = erode(person & (surfaces.spread < GENTLE_SPREAD), 1)
    if depth_m > FARTHEST_M or not (gentle & is_back).any():
        return np.zeros_like(person)
    gentle &= joined(person, person & surfaces.smooth & ~is_back)  # or it is a second speaker
    pieces, scale = Regions(gentle), seen.grid.focal / depth_m
    is_chair = (pieces.mean(is_back) > 0.95) & (pieces.mean(surfaces.spread) < FLAT_SPREAD)
    is_chair &= pieces.rows > TALL_M * scale
    is_chair &= pieces.top < person.any(1).argmax() + BELOW_CROWN_M * scale
    middle, beside = person.nonzero()[1].mean(), BESIDE_M * scale
    is_chair &= (is_chair & (pieces.left < middle - beside)).any()
    is_chair &= (is_chair & (pieces.left + pieces.columns > middle + beside)).any()
    with_rim: Array = dilate(pieces.cells(is_chair), RIM_CELLS) & person & is_back
    return with_rim


def _desk(seen: Observation, surfaces: Surfaces, person: Array, depth_m: float) -> Array:
    """At the picture's foot, a level surface that runs on beyond the person, or whatever lies
    before the trunk below a long straight edge."""
    is_near = seen.grid.inverse_depth * max(depth_m - TRUNK_M, 0) > 1
    foot = np.s_[-len(person) // 4 :]
    if not ((surfaces.lying | is_near)[foot] & person[foot]).any():
        return np.zeros_like(person)
    level = Regions(dilate(surfaces.lying, 2))
    desk = level.cells(level.rising & (level.mean(person) < 0.6))
    widths = closed(surfaces.lying | is_near, 3)[foot].mean(1)
    is_below = (widths - np.pad(widths, (3, 0), "edge")[:-3] > STRAIGHT) | (widths > 0.9)
    if is_below.any() and depth_m < FARTHEST_M:  # from further off, it may be their own seat
        desk[foot.start + is_below.argmax() - 1 :] = 1
    found: Array = person & desk
    return found
