"""Follows the heads of the people shown, for framing and for hands."""

from math import hypot, inf

from gpu_kernels.backend import Array
from segmentation.matte import Head
from segmentation.observation import Observation
from segmentation.person.face import find_face
from segmentation.person.heads import (
    Spot,
    head_candidates,
    is_head,
    mended,
    skin_fraction,
    toward_skin,
)
from segmentation.tracking.people import People, cells_per_m

EVERY_S, FACE_EVERY_S = 0.15, 0.9
LEAST_SKIN = 0.08  # of a head


class Heads:
    """The silhouette proposes, skin corrects, and the face detector has the last word."""

    def __init__(self) -> None:
        self._spots: list[Spot] = []
        self._face: tuple[float, float, float] | None = None  # from the peak: right, down, scale
        self._found_s = self._searched_s = -inf

    def update(self, seen: Observation, people: People) -> tuple[Head, ...]:
        """The one followed longest comes first."""
        grid = seen.grid
        if not people.shown.any():
            self._spots, self._face = [], None
        elif not self._spots or grid.time_s - self._found_s > EVERY_S:
            self._found_s = grid.time_s
            self._spots = self._find(seen, mended(people.shown), people.depth_m)
        rows, columns = grid.shape
        return tuple(
            Head(x / columns, y / rows, radius / rows, people.depth_m)
            for x, y, radius in self._spots
        )

    def _find(self, seen: Observation, body: Array, depth_m: float) -> list[Spot]:
        grid = seen.grid
        scale = cells_per_m(grid, body, depth_m)
        spots = [toward_skin(spot, grid) for spot in head_candidates(body, scale)]
        if self._spots:
            last = self._spots[0]
            spots.sort(key=lambda spot: hypot(spot.x - last.x, spot.y - last.y))
        # The speaker has one for certain. Any other might be a hand, or the back of a chair.
        others = [spot for spot in spots[1:] if skin_fraction(spot, grid) > LEAST_SKIN]
        spots[1:] = [spot for spot in others if is_head(spot, body)]
        if not spots:
            return []
        peak = spots[0]
        if seen.detection and grid.time_s - self._searched_s > FACE_EVERY_S:
            self._searched_s = grid.time_s
            found = find_face(seen.detection.networks.face, seen.frame, (self._spots or spots)[0])
            self._face = found and (found.x - peak.x, found.y - peak.y, found.radius / peak.radius)
        if self._face:  # between searches, it moves with the silhouette
            right, down, scale = self._face
            spots[0] = Spot(peak.x + right, peak.y + down, peak.radius * scale)
        return spots
