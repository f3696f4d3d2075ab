"""The model that `ldp` and `lgc` share: Kolmogorov et al., "Probabilistic fusion of stereo with
color and contrast for bi-layer segmentation" (2005), from the slides by Rubin and Kritchman.

A cell is foreground, background or occluded. The slides' text has no formulas; these are derived.
Patches are compared by their census codes, which like the paper's normalised SSD ignore gain and
offset. The people found in the census depth teach the colour models and place the layers.
"""

from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.baselines.baseline import Baseline, Given
from segmentation.baselines.cut import contrast, contrast_bonds
from segmentation.baselines.palettes import Mixture
from segmentation.depth.stereo import Match
from segmentation.morphology import dilate, erode
from segmentation.observation import Observation

NO_STEREO = "This method needs a stereo camera: choose it, and give --calibration."
COMPONENTS = 20
ARM_M, REACH_M = 0.6, 0.4  # the foreground layer reaches this far before and behind the speaker
# In differing bits of a cell: a match this poor is as likely as an occlusion, and each nat.
POOR_MATCH, BITS_PER_NAT = 28.0, 4.0


class Energies(NamedTuple):
    """In nats. Disparities are in cells."""

    match: Array  # rows x columns x disparities: beside an occlusion, which costs 0
    first: int  # the foreground's disparities start here,
    last: int  # and end before this
    color: Array  # log-odds of the foreground
    bonds: Array  # of an outline, to the right and below


class Layered(Baseline):
    def restart(self) -> None:
        self._room, self._speaker = Mixture(COMPONENTS), Mixture(COMPONENTS)

    def solve(self, energies: Energies) -> Array:
        """The foreground's mask."""
        raise NotImplementedError

    def lacking(self, seen: Observation) -> str:
        return "" if seen.frame.right is not None and seen.frame.baseline_m > 0 else NO_STEREO

    def foreground(self, given: Given) -> Array:
        people, color = given.people, given.seen.grid.color
        match = self.intake.match or self.intake.match_views(given.seen.frame)
        if not (match and people.depth_m and people.shown.any()):
            return np.zeros_like(people.shown)
        self._speaker.fit(color[:, erode(people.shown, 2) > 0])
        self._room.fit(color[:, dilate(people.shown, 1) == 0])
        return self.solve(self._energies(given, match))

    def _energies(self, given: Given, match: Match) -> Energies:
        grid, parameters, depth_m = given.seen.grid, given.parameters, given.people.depth_m
        costs = cv2.blur(np.minimum(match.costs[..., ::2], match.costs[..., 1::2]), (3, 3))
        far_m, near_m = depth_m + (given.tuning.reach_m or REACH_M), depth_m - ARM_M
        first, last = (round(match.per_inverse_depth / 2 / max(z, 0.1)) for z in (far_m, near_m))
        first = min(max(first, 1), costs.shape[2] - 1)
        odds = np.log(self._speaker.density(grid.color) / self._room.density(grid.color))
        return Energies(
            (costs - np.float32(POOR_MATCH)) / np.float32(BITS_PER_NAT),
            first,
            min(max(last, first) + 1, costs.shape[2]),
            parameters["color"] * odds,
            contrast_bonds(contrast(grid.color), parameters["coherence"]),
        )
