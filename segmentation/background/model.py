"""The background model: a running mean of each cell's colour and depth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from gpu_kernels.maths import clamp, mix
from segmentation.background.comparison import NEARER_FROM, Comparison, Model, ahead, compare
from segmentation.background.light import fit_light
from segmentation.background.plate import Plate
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.morphology import dilate
from segmentation.regions import area

MEMORY_S = 1.2
KNOWN_AFTER_S = 0.5
SETTLING_S = 1.5  # what has arrived and is no person is furniture after this long
GAP_CELLS = 2  # stray hair reaches this far beyond a person's mask
RELIGHT_FROM = 0.015  # a smaller change of the light is left to the matting's local gain
MOST_RELIGHT = 3.0  # a larger one is a covered lens
# With this much of the room upset, the camera has moved. Until people have been found they may
# hide much more of it; a scan that was set aside must fit well to be taken up again.
LOST_FROM, LOST_AT_FIRST, FITS_BELOW = 0.45, 0.8, 0.3
CALM_BELOW, CALM_AFTER_S = 0.15, 0.3
SCAN_RETRY_S = 0.15


class Background:
    def __init__(self, intake: Intake, scan: Sequence[Frame]) -> None:
        self.model, self.plate = Model.blank(intake.grid_shape), Plate(intake)
        self.noise = 2.0  # of a cell's luma
        self.scan_fits = bool(scan)
        self._waited_s = np.zeros(intake.grid_shape, np.float32)
        # In the last frame: where the room showed, and its part that nobody could move.
        self._showing = self._steady = np.ones(intake.grid_shape, np.uint8)
        self._lost_from, self._retry_s, self._upset_s = LOST_AT_FIRST, -np.inf, -np.inf
        for frame in scan:
            grid = intake.take(frame, use_depth=True)
            self._follow_light(grid)
            self._learn(grid, self._showing, 0 * self._showing, KNOWN_AFTER_S / len(scan))
        self.scan_frames = scan
        self._scan = Model(*map(np.copy, self.model)) if scan else None
        self._scanned_plate = self.plate.copy() if scan else None

    def update(self, grid: Grid, people: Array) -> Comparison:
        """Follow the light, forget a room that no longer fits, and compare the frame.

        The network has found `people` in it, who say nothing about the light or the camera.
        """
        self._steady = self._steady & ~dilate(people, GAP_CELLS)
        if not self.scan_fits and grid.time_s >= self._retry_s:
            self._retry_s = grid.time_s + SCAN_RETRY_S
            self._take_up_scan(grid)
        fits = self._follow_light(grid)
        comparison = compare(grid, self.model, self.noise, self._steady)
        if fits and comparison.changed < self._lost_from:
            self._upset_s = grid.time_s if comparison.changed > CALM_BELOW else self._upset_s
            return replace(comparison, is_calm=grid.time_s - self._upset_s > CALM_AFTER_S)
        self._upset_s = grid.time_s
        self.forget(np.ones(grid.shape, np.uint8))
        self.scan_fits, nothing = False, np.zeros(grid.shape, np.uint8)
        return Comparison(nothing, nothing, nothing, nothing, nothing, self.model, self.noise, 1.0)

    def learn(
        self, grid: Grid, comparison: Comparison, people: Array, depth_m: float, interval_s: float
    ) -> None:
        """Learn the room wherever there are no `people`. The speaker is at `depth_m`, if not 0."""
        if not (comparison.is_calm or self.scan_fits or people.any()):
            # Or what is left of the old view would later pass for something that has moved.
            self.forget(np.ones_like(people))
        self._showing, self._lost_from = 1 - dilate(people, GAP_CELLS), LOST_FROM
        # What is as near as the speaker may move with them, and says nothing about the camera.
        is_near = (grid.inverse_depth > 1 / depth_m).view(np.uint8) if depth_m else 0 * people
        self._steady = self._showing & ~dilate(is_near, 2 * GAP_CELLS)
        self._learn(grid, self._showing, comparison.arrived, interval_s)

    def unlearn(self, comparison: Comparison, people: Array) -> None:
        """If `people` were there before they were found, they have been taken for the room."""
        taken = people & self._showing & (comparison.level | comparison.alike) & ~comparison.nearer
        if not self.scan_fits and area(taken) > area(people) / 4:
            self.forget(dilate(taken, 2 * GAP_CELLS) & ~comparison.nearer)

    def forget(self, cells: Array) -> None:
        self.model.seen[cells > 0] = self.model.inverse_depth[cells > 0] = 0

    def _learn(self, grid: Grid, showing: Array, arrived: Array, elapsed_s: float) -> None:
        rate, frame = np.empty(grid.shape, np.float32), (grid.color, grid.inverse_depth)
        room = *self.model.color, *self.model[1:], self._waited_s
        _learn(*frame, showing, arrived, *room, rate, elapsed_s)
        self.plate.learn(rate, self.model.seen)

    def _follow_light(self, grid: Grid) -> bool:
        """Return whether the change was one that can be followed."""
        light = fit_light(grid.color, self.model.color, self._showing & (self.model.seen > 0))
        if light is None:
            return True
        change = max(light.gains.max(), 1 / light.gains.min())
        if change > MOST_RELIGHT:
            return False
        self.noise = mix(self.noise, clamp(1.5 * light.misfit, 0.7, 6.0), 0.2)
        if change > 1 + RELIGHT_FROM:
            self.model.color[:] = light.applied(self.model.color)
            self.plate.relight(light.matrix)
        return True

    def _take_up_scan(self, grid: Grid) -> None:
        if self._scan is None or self._scanned_plate is None:
            return
        light = fit_light(grid.color, self._scan.color, self._showing)
        if light is None or light.gains.min() < 1 / MOST_RELIGHT:
            return
        relit = self._scan._replace(color=light.applied(self._scan.color))
        if compare(grid, relit, self.noise, self._steady).changed < FITS_BELOW:
            self.model, self.scan_fits = Model(*map(np.copy, relit)), True
            self.plate.restore(self._scanned_plate, light.matrix)


@sequential
def _learn(
    color: Array,
    inverse_depth: Array,
    showing: Array,
    arrived: Array,
    room_y: Array,
    room_u: Array,
    room_v: Array,
    room_inverse_depth: Array,
    seen: Array,
    waited_s: Array,
    rates: Array,
    elapsed_s: float,
) -> None:
    gained, memory = elapsed_s / KNOWN_AFTER_S + 1e-6, min(elapsed_s / MEMORY_S, 1.0)
    for y in range(seen.shape[0]):
        for x in range(seen.shape[1]):
            near, room_near = inverse_depth[y, x], room_inverse_depth[y, x]
            by, free = ahead(near, room_near), showing[y, x] > 0
            # Nothing is ever behind the room: what was taken for it has gone, and its colour too.
            gone = by < -2.0 * NEARER_FROM
            waiting = ((by > NEARER_FROM) | (arrived[y, x] > 0)) & (not gone)
            waited = waited_s[y, x] + elapsed_s if free & waiting else 0.0
            settled = waited > SETTLING_S
            free &= (not waiting) | settled
            known = 0.0 if gone | settled else seen[y, x]
            rate = (gained / (known + gained) if known < 1.0 else memory) if free else 0.0
            room_y[y, x] = mix(room_y[y, x], color[0, y, x], rate)
            room_u[y, x] = mix(room_u[y, x], color[1, y, x], rate)
            room_v[y, x] = mix(room_v[y, x], color[2, y, x], rate)
            rates[y, x], waited_s[y, x] = rate, waited
            seen[y, x] = min(known + gained, 1.0) if free else known

            sudden = (room_near == 0.0) | (abs(by) > NEARER_FROM)
            told = (free | (by < -NEARER_FROM)) & (near > 0.0)
            rate = (1.0 if sudden else rate) if told else 0.0
            room_inverse_depth[y, x] = mix(room_near, near, rate)
