"""People without a network: what has the shape of head and shoulders, and shows a sign of life."""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.depth.surfaces import Surfaces
from segmentation.morphology import closed, dilate, erode, opened
from segmentation.observation import Observation
from segmentation.person.heads import FACE_SKIN, find_head, skin_fraction
from segmentation.regions import Regions, area
from segmentation.tracking.people import BUST_M2, TRUNK_M

SMALLEST_M2, LARGEST_M2 = 0.04, 0.9
CLOSE_UP = 0.08  # of the picture
# Furniture can have that shape too. So it must move, or else be near and have a face's colour.
NEAR_M, FARTHEST_M = 1.5, 3.0
MOVED = 0.005
LEAST_NEAR_CELLS = 30
SAME_BODY = 0.5
SPEED_CELLS_S, SAME_OUTLINE = 120.0, 0.85  # a body keeps this fraction within reach of where it was
CALM = 0.04  # of the room
BEHIND = 0.7  # of the body's inverse depth: a rough reading that is so far off is the room
HAIR_CELLS = 3  # how far a silhouette runs on into holes


def by_depth(seen: Observation, surfaces: Surfaces, before: Array, depth_m: float) -> Array:
    """`before` was shown in the last frame, at `depth_m`."""
    grid, room, scanned = seen.grid, seen.room, seen.scanned
    in_reach = grid.inverse_depth > 1 / (depth_m + TRUNK_M)
    known = room.level & (1 if scanned else dilate(before, 3) * np.uint8(before.any()))
    staying = erode(before, 2) & in_reach & ~(room.level | surfaces.lying)
    pieces = Regions(surfaces.smooth & ((surfaces.clear & ~known) | room.nearer | staying))
    near, was_shown = pieces.mean(grid.inverse_depth), pieces.mean(before) > SAME_BODY
    keep = was_shown & (near * (depth_m + TRUNK_M) > 1)
    area_m2 = pieces.areas / np.maximum(grid.focal * near, 1) ** 2
    keep &= area_m2 < LARGEST_M2  # or they have merged with a sofa
    is_large = (area_m2 > SMALLEST_M2) | (pieces.areas > CLOSE_UP * before.size)
    has_moved = was_shown | (pieces.mean(room.moved & dilate(room.nearer, 2)) > MOVED)
    is_seated = (near > 1 / NEAR_M) & (pieces.top + pieces.rows > 0.85 * len(before))
    could_be = ~keep & (area_m2 < LARGEST_M2) & (near > 1 / FARTHEST_M)
    for n in np.flatnonzero((could_be & is_large & (has_moved | is_seated))[1:]) + 1:
        head = find_head(pieces.only(n), grid.focal * near[n])
        keep[n] |= bool(head and (has_moved[n] or skin_fraction(head, grid) > FACE_SKIN))
    body = dilate(pieces.cells(keep), 1)
    is_behind = (grid.inverse_depth > 0) & (
        grid.inverse_depth < BEHIND * near[keep].min(initial=np.inf)
    )
    unmeasured = ~surfaces.smooth & ~is_behind & (surfaces.shadow < 0.5) & ~room.alike
    return _filled(body | (dilate(body, HAIR_CELLS) & unmeasured), surfaces.smooth & room.level)


def entering(seen: Observation, surfaces: Surfaces) -> Array:
    """What comes in at the side, near and from the foot of the picture. It may be a shoulder alone,
    which no network knows, and half of it is in the strip where depth is blind."""
    grid, room = seen.grid, seen.room
    arrived = room.arrived & (room.nearer | ~surfaces.smooth) & room.is_calm
    if not arrived[-1].any():
        return np.zeros_like(arrived)
    pieces = Regions(opened(closed(arrived, 1), 2))
    near = pieces.mean(surfaces.smooth & room.nearer & (grid.depth_m < NEAR_M)) * pieces.areas
    return pieces.cells(pieces.rising & pieces.at_side & (near > LEAST_NEAR_CELLS))


def by_color(seen: Observation, before: Array) -> tuple[Array, Array]:
    """Against a scan of the empty room. `before` is where there seemed to be people.

    Also return where someone was who is now lost in a greater change, such as a lamp makes.
    """
    grid, room = seen.grid, seen.room
    pieces = Regions(opened(closed(room.unlike | (before & ~room.alike), 1), 1))
    keep = pieces.mean(dilate(before, round(SPEED_CELLS_S * grid.elapsed_s))) > SAME_OUTLINE
    is_lost = pieces.touch(erode(before, 2)) & ~keep
    for n in np.flatnonzero(~keep & (pieces.areas > CLOSE_UP * before.size / 4)):
        scale = (pieces.areas[n] / BUST_M2) ** 0.5
        is_new = not is_lost[n] or room.changed < CALM
        keep[n] = n > 0 and is_new and find_head(pieces.only(n), scale) is not None
    lost = pieces.cells(is_lost & ~keep) & before
    return _filled(pieces.cells(keep), erode(room.alike, 2)) | lost, lost


def _filled(body: Array, surely_room: Array) -> Array:
    """With the holes closed through which the room is not seen."""
    gaps = Regions(1 - body)
    is_hole = (gaps.areas < area(body)) & (gaps.mean(surely_room) < 0.2)
    is_hole &= (gaps.top > 0) & ~gaps.at_side & ~gaps.rising
    filled: Array = body | gaps.cells(is_hole)
    return filled
