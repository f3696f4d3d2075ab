"""The model that `ldp` and `lgc` share: Kolmogorov et al., "Probabilistic fusion of stereo with
color and contrast for bi-layer segmentation" (2005), from the slides by Rubin and Kritchman.

A cell is foreground, background or occluded. The slides' text has no formulas; these are derived.
Patches are compared by their census codes, which like the paper's normalised SSD ignore gain and
offset. Silhouettes in the census depth start the colour models and place the layers.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.classic.cut import contrast, contrast_bonds
from segmentation.classic.finish import REACH_M, joined, refined
from segmentation.classic.palettes import Mixture
from segmentation.classic.silhouettes import Silhouettes
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.methods import parameters_of
from segmentation.morphology import grow, shrink
from segmentation.stereo import Match
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

NO_STEREO = "This method needs a stereo camera: choose it, and give --calibration."
COMPONENTS = 20
ARM_M = 0.6  # the foreground layer reaches this far in front of the speaker
# In differing bits of a cell: a match this poor is as likely as an occlusion, and each nat.
POOR_MATCH, BITS_PER_NAT = 28.0, 4.0
FORGET_S = 0.7  # the layers outlast the silhouette by this long


class Energies(NamedTuple):
    """In nats. Disparities are in cells."""

    match: Array  # rows x columns x disparities: beside an occlusion, which costs 0
    first: int  # the foreground's disparities start here,
    last: int  # and end before this
    color: Array  # log-odds of the foreground
    bonds: Array  # of an outline, to the right and below


class Layered:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._silhouettes = bench, Silhouettes(bench)
        self._room, self._speaker = Mixture(COMPONENTS), Mixture(COMPONENTS)
        self._shown = np.zeros(bench.intake.grid_shape, np.uint8)
        self._depth_m, self._seen_s = 0.0, -np.inf

    def solve(self, energies: Energies) -> Array:
        """The foreground's mask."""
        raise NotImplementedError

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench = self._bench
        match = bench.intake.match or bench.intake.match_views(frame)
        if match is None:
            return bench.nobody(grid, NO_STEREO)
        room, cues = bench.compare_room(grid), bench.cues(grid, tuning) | {Cue.STEREO}
        cast = self._silhouettes.find(grid, room, cues, bench.click())
        silhouette = cast.body
        if cast.shown:
            self._depth_m, self._seen_s = cast.shown[0].depth_m, grid.time_s
            self._learn_colors(grid, silhouette)
        if grid.time_s - self._seen_s < FORGET_S:
            front = self.solve(self._energies(grid, match, tuning))
            cast = replace(cast, body=joined(front, silhouette if cast.shown else self._shown))
        matte = refined(bench, grid, cast, room, cues, tuning, silhouette)
        self._shown = matte.speaker
        return matte

    def _energies(self, grid: Grid, match: Match, tuning: Tuning) -> Energies:
        parameters = parameters_of(tuning)
        costs = cv2.blur(np.minimum(match.costs[..., ::2], match.costs[..., 1::2]), (3, 3))
        far_m, near_m = self._depth_m + (tuning.reach_m or REACH_M), self._depth_m - ARM_M
        first, last = (round(match.per_nearness / 2 / max(z, 0.1)) for z in (far_m, near_m))
        first = min(max(first, 1), costs.shape[2] - 1)
        odds = np.log(self._speaker.density(grid.color) / self._room.density(grid.color))
        return Energies(
            (costs - np.float32(POOR_MATCH)) / np.float32(BITS_PER_NAT),
            first,
            min(max(last, first) + 1, costs.shape[2]),
            parameters["color"] * odds,
            contrast_bonds(contrast(grid.color), parameters["coherence"]),
        )

    def _learn_colors(self, grid: Grid, silhouette: Array) -> None:
        """From the last frame's labels, where depth agrees: alone, an error would feed itself."""
        shown = self._shown if (self._shown & silhouette).any() else silhouette
        self._speaker.fit(grid.color[:, shrink(shown & silhouette, 1) > 0])
        self._room.fit(grid.color[:, grow(shown, 1) == 0])
