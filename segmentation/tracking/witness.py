"""Tells someone from something. A network can take a chair or a coat for a person, but a second
one that looks from elsewhere seldom takes the same thing for one."""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.background.comparison import Comparison
from segmentation.depth.surfaces import Surfaces
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.morphology import dilate
from segmentation.person import crop
from segmentation.person.face import find_face
from segmentation.person.heads import head_candidates
from segmentation.person.networks import Networks
from segmentation.regions import area
from segmentation.tracking.people import cells_per_m

SOONEST_S, LATEST_S = 0.1, 0.7  # between two looks
SHRUNK = 0.75  # a body that shrinks to this share may have walked away from its chair
MEMORY, STILL_LEVELS = np.float32(0.65), 12.0
SURE = 0.9
# Shares of a body: that the witness confirms, and that the first network is sure of.
CONFIRMED, STILL_CONFIRMED = 0.5, 0.15
CERTAIN_SHARE, SURE_SHARE, UNSURE_SHARE = 0.85, 0.65, 0.25
ARRIVED_SHARE, CALM = 0.5, 0.1
CONTEXT_CELLS = 12
GRACE_S = 2.0  # for someone whom only the first network sees
PRINTED_CLEAR, PRINTED_SMOOTH = 0.05, 0.85


class Witness:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._opinion, self._luma = np.zeros((2, *intake.grid_shape), np.float32)
        self._looked_at = np.zeros(intake.grid_shape, np.uint8)
        self._looked_s = self._proven_s = -np.inf
        self._looked_cells, self._proven_cells, self._mirrored = 0, 0, False

    def confirms(
        self,
        networks: Networks,
        grid: Grid,
        surfaces: Surfaces | None,
        room: Comparison,
        probability: Array,
        bodies: list[tuple[Array, bool]],
    ) -> list[bool]:
        """Whether each body is someone. It comes with whether it was shown in the last frame."""
        if bodies and self._is_due(grid, room, bodies):
            self._look(networks, grid, [body for body, _ in bodies])
        sure, verdicts = (probability > SURE).view(np.uint8), []
        for body, was_shown in bodies:
            confirmed, sure_share = cv2.mean(self._opinion, body)[0], cv2.mean(sure, body)[0]
            # The selfie network alone is a poor witness of its own answer.
            least_sure = UNSURE_SHARE if networks.matting or was_shown else SURE_SHARE
            proven = confirmed > (STILL_CONFIRMED if was_shown else CONFIRMED)
            proven = proven and sure_share >= least_sure
            if not proven and sure_share > UNSURE_SHARE:
                came = area(room.nearer & room.unlike & body) / area(body) > ARRIVED_SHARE
                proven = came and room.upset < CALM and sure_share > SURE_SHARE
                if networks.matting and sure_share > SURE_SHARE and _is_cut_off(body):
                    # Half a person means little to the witness.
                    stands_clear = surfaces and cv2.mean(surfaces.clear, body)[0] > ARRIVED_SHARE
                    has_come = cv2.mean(room.arrived, body)[0] > ARRIVED_SHARE and room.upset < CALM
                    proven |= has_come or bool(stands_clear and sure_share > CERTAIN_SHARE)
                proven = proven or self._has_face(networks, grid, body)
            if proven:
                self._proven_s, self._proven_cells = grid.time_s, area(body)
            if was_shown:
                excused = sure_share > CERTAIN_SHARE and grid.time_s - self._proven_s < GRACE_S
                excused &= area(body) > SHRUNK * self._proven_cells
                verdicts.append(proven or excused)
            else:
                verdicts.append(proven and not (surfaces and _is_printed(body, surfaces)))
        return verdicts

    def _is_due(self, grid: Grid, room: Comparison, bodies: list[tuple[Array, bool]]) -> bool:
        age_s = grid.time_s - self._looked_s
        cells = sum(area(body) for body, _ in bodies)
        doubted = [body for body, _ in bodies if cv2.mean(self._opinion, body)[0] < CONFIRMED]
        if any(cv2.mean(room.arrived, body)[0] > ARRIVED_SHARE for body in doubted):
            return True
        is_doubted = doubted or cells < SHRUNK * self._looked_cells
        return bool(age_s > (SOONEST_S if is_doubted else LATEST_S))

    def _look(self, networks: Networks, grid: Grid, bodies: list[Array]) -> None:
        everyone = np.bitwise_or.reduce(bodies)
        window = crop.choose_window(dilate(everyone, CONTEXT_CELLS), None, 1.5)
        self._mirrored = not self._mirrored
        alpha = crop.look(networks.selfie, self._intake, grid, window, self._mirrored)
        # What it has denied for a while, and has not changed, one lucky look does not confirm.
        is_still = dilate(cv2.absdiff(grid.color[0], self._luma), 1) < STILL_LEVELS
        opinion = crop.on_grid(alpha, window, grid.shape)
        self._opinion = opinion + MEMORY * (is_still & self._looked_at) * (self._opinion - opinion)
        self._luma, self._looked_at = grid.color[0].copy(), everyone
        self._looked_s, self._looked_cells = grid.time_s, area(everyone)

    def _has_face(self, networks: Networks, grid: Grid, body: Array) -> bool:
        if grid.time_s != self._looked_s:
            return False
        heads = head_candidates(body, cells_per_m(grid, body, 0))
        if not (heads and find_face(networks.face, self._intake, heads[0])):
            return False
        self._opinion = np.maximum(self._opinion, body)
        return True


def _is_printed(body: Array, surfaces: Surfaces) -> bool:
    """A poster or a screen has no step in depth around it."""
    around = dilate(body, 2) - body
    is_flat = cv2.mean(surfaces.clear, body)[0] < PRINTED_CLEAR
    return is_flat and cv2.mean(surfaces.smooth, around)[0] > PRINTED_SMOOTH


def _is_cut_off(body: Array) -> bool:
    return bool(body[:, 0].any() or body[:, -1].any())
