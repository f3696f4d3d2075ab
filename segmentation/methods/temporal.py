"""Criminisi et al., "Bilayer Segmentation of Live Video" (2006), from the slides by Rubin and
Kritchman.

The paper learns its temporal prior and its motion likelihood from labelled video. Here they are
derived: a still cell changes by the noise, and a moving one by its gradient times its speed.
"""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.classic.cut import contrast, contrast_bonds, min_cut
from segmentation.classic.finish import Finish, joined
from segmentation.classic.palettes import Histogram, color_bins
from segmentation.classic.sketch import NO_START, Sketcher
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Matte
from segmentation.methods import parameters_of
from segmentation.morphology import shrink
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

# The chance of being the speaker, by the labels two frames and one frame ago. A cell that has just
# changed sides hardly changes back.
NEXT_IS_SPEAKER = np.array([[0.1, 0.95], [0.05, 0.9]], np.float32)
MISLABELLED = 0.1  # the last frame's label may be revised
SPEED_CELLS_S = 12.0  # of someone talking
AT_REST = 0.5  # the share of the time in which they do not move
CROSSING_LEVELS = 30.0  # the change as an outline passes
PALETTE_S = 0.5
UNFORESEEN = 0.2  # the share of the speaker whose colours are new, as when a hand comes up
FIRST_SAYS = 3.0  # in nats


class Temporal:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._sketcher, self._finish = bench, Sketcher(bench), Finish(bench)
        self._room, self._speaker = Histogram(), Histogram()
        self._labels: list[Array] = []  # of the last two frames
        self._luma = np.zeros(bench.intake.grid_shape, np.float32)

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench, parameters = self._bench, parameters_of(tuning)
        room, cues = bench.compare_room(grid), bench.cues(grid, tuning)
        if not cues:
            return bench.nobody(grid, NO_START)
        sketch, bins = self._sketcher.sketch(grid, room, cues), color_bins(grid.color)
        steps = contrast(grid.color)
        bonds = contrast_bonds(steps, parameters["coherence"])
        if self._labels:
            # The paper's room is static, and fails when the light changes. This one follows it.
            self._room.fit(color_bins(bench.room.color)[bench.room.seen > 0])
            by_color = self._speaker.log_share(bins, UNFORESEEN) - self._room.log_share(bins)
            evidence = parameters["color"] * by_color + self._history_term(grid, steps)
            found = min_cut(evidence, bonds)
        else:  # the initialisation phase: whatever is not the empty room
            found = sketch.people if sketch else min_cut(FIRST_SAYS * (1 - 2 * room.alike), bonds)
        found, suspects = (found & sketch.people, sketch.suspects) if sketch else (found, None)
        matte = self._finish.matte(grid, found, room, cues, tuning, suspects)

        if matte.speaker.any():
            self._labels = [*(self._labels[-1:] or [matte.speaker]), matte.speaker]
            # Taught by its own labels alone, it would never regain a part that it has lost.
            known = shrink(sketch.people, 1) if sketch else room.unlike > 0.5
            taught = shrink(joined(matte.speaker | known, matte.speaker), 2) > 0
            self._speaker.fit(bins[taught], min(bench.elapsed_s / PALETTE_S, 1))
        else:
            self._speaker, self._labels = Histogram(), []
        self._luma = grid.color[0].copy()
        return matte

    def _history_term(self, grid: Grid, steps: Array) -> Array:
        """Log-odds from the prior and from motion, summed over the last frame's true label."""
        change, gradient = np.abs(grid.color[0] - self._luma), np.sqrt(steps.sum(0))
        noise = self._bench.room.noise + 0.01 * grid.color[0]
        still, crossed = _likelihood(change, noise), _likelihood(change, CROSSING_LEVELS)
        moving = _likelihood(change, noise + SPEED_CELLS_S * self._bench.elapsed_s * gradient)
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
