"""Criminisi et al., "Bilayer Segmentation of Live Video" (2006), from the slides by Rubin and
Kritchman.

The paper learns its temporal prior and its motion likelihood from labelled video. Here they are
derived: a still cell changes by the noise, and a moving one by its gradient times its speed.
"""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.classic.cut import contrast, contrast_bonds, min_cut
from segmentation.classic.finish import Finish
from segmentation.classic.guide import NO_START, Guide
from segmentation.classic.palettes import Histogram, color_bins
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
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


class Temporal:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._guide, self._finish = bench, Guide(bench), Finish(bench)
        self._room, self._speaker = Histogram(), Histogram()
        self._labels: list[Array] = []  # of the last two frames
        self._luma = np.zeros(bench.intake.grid_shape, np.float32)

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench, parameters = self._bench, parameters_of(tuning)
        room, cues = bench.compare_room(grid), bench.cues(grid, tuning)
        if not cues:
            return bench.nobody(grid, NO_START)
        people = None if Cue.SCAN in cues else self._guide.people(grid, room, cues)
        bins, steps = color_bins(grid.color), contrast(grid.color)
        # The paper's room is static, and fails when the light changes. This one follows it.
        self._room.fit(color_bins(bench.room.color)[bench.room.seen > 0])
        if not self._labels:  # the initialisation phase: whatever is not the empty room
            first = (room.unlike > 0.5).view(np.uint8) if people is None else people
            self._speaker.fit(bins[shrink(first, 1) > 0])
        evidence = self._speaker.log_share(bins) - self._room.log_share(bins)
        if self._labels:
            evidence += parameters["motion"] * self._history_term(grid, steps)
        found = min_cut(evidence, contrast_bonds(steps, parameters["coherence"]))
        if people is not None:
            found &= people
        used = frozenset({Cue.SCAN}) if people is None else cues
        matte = self._finish.matte(grid, found, room, used, tuning, people)

        if not matte.speaker.any():
            self._speaker, self._labels = Histogram(), []
        else:
            self._labels = [*(self._labels[-1:] or [matte.speaker]), matte.speaker]
            taught = shrink(matte.speaker if people is None else people, 2)
            self._speaker.fit(bins[taught > 0], min(bench.elapsed_s / PALETTE_S, 1))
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
