"""Tells someone from something. A network can take a chair or a coat for a person, but a second
one that looks from elsewhere seldom takes the same thing for one."""

from math import pi, sqrt

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.background.comparison import Comparison
from segmentation.depth.surfaces import tolerance
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.morphology import dilate, erode, opened
from segmentation.observation import Observation
from segmentation.person import crop
from segmentation.person.face import find_face
from segmentation.person.heads import Spot, head_candidates
from segmentation.person.networks import Network, Networks
from segmentation.regions import Regions, area
from segmentation.skin import skin_hue
from segmentation.tracking.people import cells_per_m

SOONEST_S, LATEST_S = 0.1, 0.7  # between two looks
SHRUNK = 0.75  # a body that shrinks to this share may have walked away from its chair
MEMORY, STILL_LEVELS = np.float32(0.65), 12.0
SURE = 0.9
# Shares of a body: that the witness confirms, and that the first network is sure of.
CONFIRMED, STILL_CONFIRMED = 0.5, 0.15
CERTAIN_SHARE, SURE_SHARE, UNSURE_SHARE = 0.85, 0.65, 0.25
MOST, MOVED_SHARE = 0.5, 0.03
FOOT_FROM, TALL_FROM = 0.75, 0.5  # of the picture's height: a desk may hide what is lower
FACE_LOGIT = 1.4  # a probability of 0.8
LEAST_FACE_CELLS, STRANGER_S = 30, 4.0
CONTEXT_CELLS = 12
GRACE_S = 2.0  # for someone whom only the first network sees
PRINTED_SHARE = 0.12
NOWHERE = 100.0  # nearer than anything


class Witness:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._opinion, self._luma = np.zeros((2, *intake.grid_shape), np.float32)
        self._looked_at = np.zeros(intake.grid_shape, np.uint8)
        self._looked_s = self._proven_s = self._searched_s = self._stranger_s = -np.inf
        self._looked_cells, self._proven_cells, self._mirrored = 0, 0, False

    def confirms(
        self,
        seen: Observation,
        networks: Networks,
        probability: Array,
        bodies: list[tuple[Array, bool]],
    ) -> list[bool]:
        """Whether each body is someone. It comes with whether it was shown in the last frame."""
        if bodies and self._is_due(seen.grid, seen.room, bodies):
            self._look(networks, seen.grid, [body for body, _ in bodies])
        sure = (probability > SURE).view(np.uint8)
        return [
            self._is_still_someone(seen, networks, body, _share(sure, body))
            if was_shown
            else self._is_someone(seen, networks, body, _share(sure, body))
            for body, was_shown in bodies
        ]

    def has_stranger(self, grid: Grid, face: Network, others: Array) -> bool:
        """Whether the face of someone who is not shown has been seen lately."""
        if area(others) > LEAST_FACE_CELLS and grid.time_s - self._searched_s > SOONEST_S:
            skin = opened(others & skin_hue(grid.color), 1)
            if area(skin) > LEAST_FACE_CELLS:
                self._searched_s, patches = grid.time_s, Regions.of(skin)
                n = 1 + patches.areas[1:].argmax()
                x, y = patches.centres[n].tolist()
                spot = Spot(x, y, sqrt(patches.areas[n] / pi))
                if find_face(face, self._intake, spot):
                    self._stranger_s = grid.time_s
        return bool(grid.time_s - self._stranger_s < STRANGER_S)

    def _is_someone(self, seen: Observation, networks: Networks, body: Array, sure: float) -> bool:
        surfaces, room = seen.surfaces, seen.room
        if sure < UNSURE_SHARE:
            return False
        is_confirmed = _share(self._opinion, body) > CONFIRMED
        if is_confirmed and _share(room.leading_edge, body) > MOVED_SHARE:
            return True
        if surfaces and _free_share(seen.grid, body) < PRINTED_SHARE:
            return False
        if is_confirmed and _is_prominent(body):  # what keeps still must be placed as a speaker is
            return True
        return _is_coming_in(seen, body, sure) or self._has_face(seen, networks, body)

    def _is_still_someone(
        self, seen: Observation, networks: Networks, body: Array, sure: float
    ) -> bool:
        if sure > UNSURE_SHARE and (
            _share(self._opinion, body) > STILL_CONFIRMED
            or _is_coming_in(seen, body, sure)
            or self._has_face(seen, networks, body)
        ):
            self._proven_s, self._proven_cells = seen.grid.time_s, area(body)
            return True
        is_recent = seen.grid.time_s - self._proven_s < GRACE_S
        return is_recent and sure > CERTAIN_SHARE and area(body) > SHRUNK * self._proven_cells

    def _is_due(self, grid: Grid, room: Comparison, bodies: list[tuple[Array, bool]]) -> bool:
        age_s = grid.time_s - self._looked_s
        cells = sum(area(body) for body, _ in bodies)
        doubted = [body for body, _ in bodies if _share(self._opinion, body) < CONFIRMED]
        if any(room.is_calm and _share(room.arrived, body) > MOST for body in doubted):
            return True
        is_doubted = doubted or cells < SHRUNK * self._looked_cells
        return bool(age_s > (SOONEST_S if is_doubted else LATEST_S))

    def _look(self, networks: Networks, grid: Grid, bodies: list[Array]) -> None:
        everyone = np.bitwise_or.reduce(bodies)
        window = crop.choose_window(dilate(everyone, CONTEXT_CELLS), None, crop.SELFIE_ASPECT)
        self._mirrored = not self._mirrored
        alpha = crop.look(networks.selfie, self._intake, grid, window, self._mirrored)
        # What it has denied for a while, and has not changed, one lucky look does not confirm.
        is_still = dilate(cv2.absdiff(grid.color[0], self._luma), 1) < STILL_LEVELS
        opinion = crop.on_grid(alpha, window, grid.shape)
        self._opinion = opinion + MEMORY * (is_still & self._looked_at) * (self._opinion - opinion)
        self._luma, self._looked_at = grid.color[0].copy(), everyone
        self._looked_s, self._looked_cells = grid.time_s, area(everyone)

    def _has_face(self, seen: Observation, networks: Networks, body: Array) -> bool:
        if seen.grid.time_s != self._looked_s:
            return False
        heads = head_candidates(body, _cells_per_m(seen, body))
        if not (heads and find_face(networks.face, self._intake, heads[0], FACE_LOGIT)):
            return False
        self._opinion = np.maximum(self._opinion, body)
        return True


def _is_coming_in(seen: Observation, body: Array, sure: float) -> bool:
    """Half a person, at the picture's side, means little to the witness."""
    room, surfaces = seen.room, seen.surfaces
    if sure < SURE_SHARE or not (body[:, 0].any() or body[:, -1].any()):
        return False
    if room.is_calm and _share(room.arrived, body) > MOST:
        return True
    return bool(sure > CERTAIN_SHARE and surfaces and _free_share(seen.grid, body) > MOST)


def _is_prominent(body: Array) -> bool:
    _, top, _, rows = cv2.boundingRect(body)
    return top + rows > FOOT_FROM * len(body) or rows > TALL_FROM * len(body)


def _free_share(grid: Grid, body: Array) -> float:
    """Of its surroundings, what is not measured or plainly further away. A poster has none."""
    near, around = grid.inverse_depth, dilate(body, 4) - dilate(body, 2)
    own = erode(np.where(erode(body, 1) & (near > 0), near, np.float32(NOWHERE)), 6)
    is_free = (near < own - 2 * tolerance(own)) | (near == 0)  # type: ignore[arg-type]
    known = around & (own < NOWHERE)
    return _share(is_free.view(np.uint8), known) if known.any() else 1.0


def _cells_per_m(seen: Observation, body: Array) -> float:
    near = _share(seen.grid.inverse_depth, body & seen.surfaces.smooth) if seen.surfaces else 0
    return cells_per_m(seen.grid, body, near and 1 / near)


def _share(plane: Array, body: Array) -> float:
    return cv2.mean(plane, body)[0]
