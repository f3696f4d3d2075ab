"""Judges which silhouettes are people."""

from math import sqrt

import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid
from segmentation.people.heads import has_shoulders, head_candidates
from segmentation.people.tracks import USUAL_AREA_M2, Sighting
from segmentation.regions import Regions

SMALLEST_CELLS = 25
PERSON_M2 = 0.02, 2.0  # from a head alone to two people in full
SURE = 0.95  # what the network imagines in an empty room, it is seldom this sure of
FARTHEST_UNPROVEN_M = 2.5
SIDE = 0.08  # of the width: stereo depth has a blind strip there


def sight(
    regions: Regions, grid: Grid, person: Array | None, clear: Array, arrived: Array
) -> list[Sighting]:
    """`person` is the network's word, if there is one; `arrived` is what the room lacked."""
    labels = [int(label) for label in np.flatnonzero(regions.areas >= SMALLEST_CELLS) if label]
    nearness, standing, new = (regions.mean(plane) for plane in (grid.nearness, clear, arrived))
    sure = None if person is None else regions.mean((person > SURE).astype(np.float32))
    sightings = []
    for label in labels:
        left, _, columns, _, area = regions.boxes[label].tolist()
        near = float(nearness[label])
        scale = grid.focal * near or sqrt(area / USUAL_AREA_M2)
        close = near > 1 / FARTHEST_UNPROVEN_M
        if not PERSON_M2[0] < area / scale**2 < PERSON_M2[1]:
            proven = False
        elif sure is not None:
            proven = sure[label] > (0.25 if max(standing[label], new[label]) > 0.4 else 0.6)
        else:
            proven = new[label] > 0.5 or (close and _has_head(regions, label, scale))
        at_side = min(left, grid.shape[1] - left - columns) < SIDE * grid.shape[1]
        entering = close and at_side and new[label] > 0.6
        x, y = regions.centres[label].tolist()
        sightings.append(Sighting(label, x, y, area, near and 1 / near, scale, proven, entering))
    if any(seen.depth_m and seen.proven for seen in sightings):
        return [seen for seen in sightings if seen.depth_m]  # the rest are the sensor's shadows
    return sightings


def _has_head(regions: Regions, label: int, cells_per_m: float) -> bool:
    silhouette = regions.only([label])
    return any(has_shoulders(head, silhouette) for head in head_candidates(silhouette, cells_per_m))
