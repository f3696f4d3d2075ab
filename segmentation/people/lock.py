"""From the cues to the people who are shown, those who are not, and their heads."""

from dataclasses import dataclass
from functools import cached_property
from math import hypot, inf

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.morphology import grow
from segmentation.networks import Network
from segmentation.people.face import find_face
from segmentation.people.heads import (
    Spot,
    hair_around,
    head_candidates,
    is_head,
    mended,
    skin_share,
    toward_skin,
)
from segmentation.people.sightings import Signs, sight
from segmentation.people.tracks import Sighting, Track, Tracker
from segmentation.regions import Regions

FACE_EVERY_S = 0.9
CLICK_RADIUS_CELLS = 3
AT_HAND_M = 0.9, 0.55  # across and down from the head: not as far as a seat or the floor
LEAST_SKIN = 0.08  # of a head


@dataclass(frozen=True)
class Cast:
    shown: list[Sighting]  # the speaker first
    heads: list[tuple[Spot, float]]  # each with its distance in metres
    body: Array  # the silhouettes of those shown
    bystanders: Array  # of the others
    suspects: Array  # and, while nobody is shown, of what may yet prove to be someone

    @property
    def spots(self) -> list[Spot]:
        return [spot for spot, _ in self.heads]

    @cached_property
    def hair(self) -> Array:
        return hair_around(self.spots, self.body.shape)

    @cached_property
    def at_hand(self) -> Array:
        """1 where they could be holding something up."""
        cells = np.zeros(self.body.shape, np.float32)
        for head in self.spots:
            axes = [round(length_m * self.shown[0].cells_per_m) for length_m in AT_HAND_M]
            cv2.ellipse(cells, (round(head.x), round(head.y)), axes, 0, 0, 360, 1, -1)
        return cells

    @property
    def depth_m(self) -> float:
        """Of the farthest who is shown; 0 if that is not known."""
        return max((person.depth_m for person in self.shown), default=0.0)


class SpeakerLock:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._tracker = Tracker()
        self._searched_s = -inf

    def update(
        self,
        grid: Grid,
        candidates: Array,
        signs: Signs,
        face: Network | None,
        click: tuple[float, float] | None,
    ) -> Cast:
        """`face` is None in a frame that has no time for it."""
        regions = Regions.of(candidates)
        sightings = sight(regions, grid, signs)
        present = self._tracker.follow(sightings, grid.time_s)
        if click:
            self._tracker.choose(_clicked(regions, present, *click))
        shown = self._tracker.select(present, grid.time_s)
        heads = [
            head
            for track in shown
            for head in self._heads(track, track is shown[0], regions, grid, face)
        ]
        hidden = [track for track in present if track not in shown]
        if hidden and not self._tracker.chosen:  # a hand with no depth is nobody else
            overlap = regions.mean(signs.before)
            hidden = [one for one in hidden if one.last.depth_m or overlap[one.last.label] < 0.5]
        body, bystanders = (
            regions.only([track.last.label for track in tracks]) for tracks in (shown, hidden)
        )
        suspects = regions.only([seen.label for seen in sightings if seen.likely and not shown])
        return Cast([track.last for track in shown], heads, body, bystanders, suspects)

    def _heads(
        self, track: Track, is_speaker: bool, regions: Regions, grid: Grid, face: Network | None
    ) -> list[tuple[Spot, float]]:
        """The silhouette proposes, skin corrects, and the face detector has the last word."""
        person = track.last
        silhouette = mended(regions.only([person.label]))
        heads = [toward_skin(h, grid) for h in head_candidates(silhouette, person.cells_per_m)]
        if last := track.head:
            heads.sort(key=lambda head: hypot(head.x - last.x, head.y - last.y))
        # The speaker has one for certain. Any other might be a hand, or the back of a chair.
        heads[is_speaker:] = [
            head
            for head in heads[is_speaker:]
            if skin_share(head, grid) > LEAST_SKIN and is_head(head, silhouette)
        ]
        if not heads:
            return []
        first = heads[0]
        if face and grid.time_s - self._searched_s > FACE_EVERY_S:
            self._searched_s = grid.time_s
            found = find_face(face, self._intake, track.head or first)
            track.face = None
            if found:
                track.face = found.x - first.x, found.y - first.y, found.radius / first.radius
                track.proven_s = grid.time_s
        if track.face:  # between searches, it moves with the silhouette
            right, down, scale = track.face
            heads[0] = Spot(first.x + right, first.y + down, first.radius * scale)
        track.head = heads[0]
        return [(head, person.depth_m) for head in heads]


def _clicked(regions: Regions, present: list[Track], x: float, y: float) -> Track | None:
    rows, columns = regions.labels.shape
    spot = np.zeros((rows, columns), np.uint8)
    spot[min(max(int(y * rows), 0), rows - 1), min(max(int(x * columns), 0), columns - 1)] = 1
    touched = regions.touch(grow(spot, CLICK_RADIUS_CELLS))
    return next((track for track in present if touched[track.last.label]), None)
