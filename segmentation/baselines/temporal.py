"""Criminisi et al., "Bilayer Segmentation of Live Video" (2006), from the slides by Rubin and
Kritchman.

The paper learns its temporal prior and its motion likelihood from labelled video. Here they are
derived: a still cell changes by the noise, and a moving one by its gradient times its speed.
"""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.baselines.baseline import Baseline, Given
from segmentation.baselines.cut import contrast, contrast_bonds, min_cut
from segmentation.baselines.palettes import Histogram, color_bins
from segmentation.grid import Grid
from segmentation.morphology import erode

# The chance of being the speaker, by the labels two frames and one frame ago. A cell that has just
# changed sides hardly changes back.
NEXT_IS_SPEAKER = np.array([[0.1, 0.95], [0.05, 0.9]], np.float32)
MISLABELLED = 0.1  # the last frame's label may be revised
SPEED_CELLS_S = 12.0  # of someone talking
AT_REST = 0.5  # the share of the time in which they do not move
CROSSING_LEVELS = 30.0  # the change as an outline passes
PALETTE_S = 0.5
UNFORESEEN = 0.2  # the share of the speaker whose colours are new, as when a hand comes up


class Temporal(Baseline):
    def restart(self) -> None:
        self._room, self._speaker = Histogram(), Histogram()
        self._labels: list[Array] = []  # of the last two frames
        self._luma = np.zeros(self.intake.grid_shape, np.float32)

    def foreground(self, given: Given) -> Array:
        if not self._labels:  # the initialisation phase
            return given.people.shown
        grid, room, parameters = given.seen.grid, self.background.model, given.parameters
        steps, bins = contrast(grid.color), color_bins(grid.color)
        # The paper's room is static, and fails when the light changes. This one follows it.
        self._room.fit(color_bins(room.color)[room.seen > 0])
        by_color = self._speaker.log_share(bins, UNFORESEEN) - self._room.log_share(bins)
        evidence = parameters["color"] * by_color + self._history_term(grid, steps)
        found = min_cut(evidence, contrast_bonds(steps, parameters["coherence"]))
        return found if given.seen.scanned else found & given.people.shown

    def learn(self, given: Given, speaker: Array) -> None:
        grid = given.seen.grid
        if not speaker.any():
            self.restart()
            return
        self._labels = [*(self._labels[-1:] or [speaker]), speaker]
        # Taught by its own labels alone, it would never regain a part that it has lost.
        taught = erode(given.people.shown, 2) > 0
        self._speaker.fit(color_bins(grid.color[:, taught]), min(grid.elapsed_s / PALETTE_S, 1))
        self._luma = grid.color[0].copy()

    def _history_term(self, grid: Grid, steps: Array) -> Array:
        """Log-odds from the prior and from motion, summed over the last frame's true label."""
        change, gradient = np.abs(grid.color[0] - self._luma), np.sqrt(steps.sum(0))
        noise = self.background.noise + 0.01 * grid.color[0]
        still, crossed = _likelihood(change, noise), _likelihood(change, CROSSING_LEVELS)
        moving = _likelihood(change, noise + SPEED_CELLS_S * grid.elapsed_s * gradient)
        stayed = AT_REST * still + (1 - AT_REST) * moving

        earlier, last = self._labels
        was = np.where(last, np.float32(1 - MISLABELLED), np.float32(MISLABELLED))
        enters, stays = NEXT_IS_SPEAKER[:, 0][earlier], NEXT_IS_SPEAKER[:, 1][earlier]
        speaker = was * stays * stayed + (1 - was) * enters * crossed
        room = was * (1 - stays) * crossed + (1 - was) * (1 - enters) * still
        odds: Array = np.log(speaker / room)
        return odds


def _likelihood(change: Array, scale: Array | float) -> Array:
    """Long-tailed, so that one odd cell proves little."""
    likelihood: Array = 1 / (scale * np.square(1 + np.square(change / scale) / 3))
    return likelihood
