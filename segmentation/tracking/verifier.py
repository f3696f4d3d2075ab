"""Tells someone from something.

A network takes a portrait for a person, and sometimes a chair or a coat. So a body goes on air only
if a second network confirms it, and it has moved against the room or someone is expected.
"""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.depth.surfaces import tolerance
from segmentation.morphology import dilate, erode
from segmentation.observation import Observation
from segmentation.person.crop import crop, on_grid, window_around
from segmentation.person.networks import Networks
from segmentation.regions import Regions, area, fraction

COVERED_LUMA = 8.0  # the mean of a picture through a covered lens is lower
EXPECTED_S = 1.0  # after the start, or after a knock or a covered lens that hid someone
MARGIN = 0.2  # of the second network's window, in frame heights
EVERY_S, UNCHANGED_EVERY_S, UNCHANGED = 0.3, 1.5, 0.05  # the last is a fraction of the bodies
MOVED = 0.01  # of a body's cells
CONFIRMED, STILL_CONFIRMED = 0.4, 0.15  # the second network's mean over a body
LIKELY, SURE, CERTAIN = 0.7, 0.8, 0.95  # the first network's
# Someone whom only the first network sees stays for this long, unless they shrink to a chair.
GRACE_S, SHRUNK = 2.0, 0.75
FOOT, TALL = 0.75, 0.5  # of the picture's height: a desk may hide what is lower
STANDING_FREE = 0.12  # of a body's surroundings, that are further away than it is


class Verifier:
    def __init__(self, shape: tuple[int, int]) -> None:
        self._verdict = np.zeros(shape, np.float32)
        self._verified = np.zeros(shape, np.uint8)
        self._verified_s = self._proven_s = self._expected_s = -np.inf
        self._proven_cells = 0
        self._was_someone = True  # or may have been, when the camera last saw clearly

    def expect_someone(self, time_s: float) -> None:
        self._expected_s = time_s + EXPECTED_S

    def verify(
        self, seen: Observation, bodies: Regions, asked: Array, was_shown: Array, entering: Array
    ) -> Array:
        """Which of the bodies that are `asked` about are someone."""
        if seen.detection is None:  # silhouettes have had to prove themselves already
            return asked
        now_s = seen.grid.time_s
        is_blinded = not seen.room.is_calm or seen.grid.color[0].mean() < COVERED_LUMA
        if self._expected_s == -np.inf or (self._was_someone and is_blinded):
            self.expect_someone(now_s)
        is_new = asked & ~was_shown & self._could_be_new(seen, bodies)
        is_kept = asked & was_shown
        has_shrunk = bodies.areas[is_kept].sum() < SHRUNK * self._proven_cells
        sureness = bodies.mean(seen.detection.probability)
        if is_new.any() or (is_kept.any() and (has_shrunk or self._is_due(bodies, is_kept, now_s))):
            self._infer(seen, seen.detection.networks, bodies, is_new | is_kept, sureness)

        is_proven = bodies.mean(self._verdict) > np.where(was_shown, STILL_CONFIRMED, CONFIRMED)
        is_proven |= _is_coming_in(seen, bodies) & (sureness > SURE)
        is_someone: Array = is_proven & (is_kept | (is_new & (sureness > LIKELY)))
        is_someone |= asked & (bodies.mean(entering) > 0.5)
        if is_someone.any():
            self._proven_s, self._proven_cells = now_s, bodies.areas[is_someone].sum()
        if now_s - self._proven_s < GRACE_S and not has_shrunk:
            is_someone |= is_kept & (sureness > CERTAIN)
        is_awaited = self._was_someone and now_s < self._expected_s
        self._was_someone = is_awaited or bool(is_someone.any())
        return is_someone

    def _is_due(self, bodies: Regions, is_kept: Array, now_s: float) -> bool:
        kept = bodies.cells(is_kept)
        is_unchanged = area(kept ^ self._verified) < UNCHANGED * area(kept)
        return now_s - self._verified_s > (UNCHANGED_EVERY_S if is_unchanged else EVERY_S)

    def _could_be_new(self, seen: Observation, bodies: Regions) -> Array:
        """What has not moved must be placed as a speaker is."""
        has_moved: Array = bodies.mean(seen.room.moved) > MOVED
        if seen.grid.time_s > self._expected_s:
            return has_moved
        height = seen.grid.shape[0]
        is_placed = (bodies.top + bodies.rows > FOOT * height) | (bodies.rows > TALL * height)
        for n in np.flatnonzero(is_placed & ~has_moved & (bodies.areas > 0)):
            has_moved[n] = _free(seen, bodies.only(n), 1) > STANDING_FREE
        return has_moved

    def _infer(
        self, seen: Observation, networks: Networks, bodies: Regions, asked: Array, sureness: Array
    ) -> None:
        self._verified = bodies.cells(asked)
        window = window_around(self._verified, MARGIN)
        rgb, _ = crop(seen.frame.color, window, networks.selfie.input_shape)
        self._verdict = on_grid(networks.selfie(rgb)[0][..., 0], window, seen.grid.shape)
        self._verified_s = seen.grid.time_s
        # It is unreliable on a person who is cut by the frame's edge. There, depth may vouch.
        for n in np.flatnonzero(asked & bodies.at_side & (sureness > CERTAIN)):
            if _free(seen, bodies.only(n), 0) > 0.5:
                self._verdict[bodies.only(n) > 0] = 1


def _is_coming_in(seen: Observation, bodies: Regions) -> Array:
    """Whether each body is new to the room, and cut by the frame's edge."""
    has_arrived: Array = (bodies.mean(seen.room.arrived) > 0.5) & seen.room.is_calm
    return has_arrived & (bodies.at_side | bodies.rising)


def _free(seen: Observation, body: Array, unknown: float) -> float:
    """The fraction of its surroundings that are further off than it is. A poster has none."""
    if seen.surfaces is None or not (measured := erode(body, 1) & seen.surfaces.smooth).any():
        return unknown
    near = seen.grid.inverse_depth
    own = erode(np.where(measured, near, np.float32(100)), 6)
    around = (dilate(body, 4) - dilate(body, 2)) & (own < 100)
    is_further = near < own - 2 * tolerance(own)
    return fraction(is_further.view(np.uint8), around) if around.any() else unknown
