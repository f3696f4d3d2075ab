"""Sun et al., "Background Cut" (2006), from the slides by Rubin and Kritchman.

The slides' text has no formulas; each one here is derived from what they say it does. The local
model is the background model, which also does the minor maintenance: it follows the light.
"""

from math import exp, pi

import numpy as np

from gpu_kernels.backend import Array
from segmentation.baselines.baseline import Baseline, Given
from segmentation.baselines.cut import contrast, contrast_bonds, min_cut
from segmentation.baselines.palettes import Mixture
from segmentation.grid import Grid
from segmentation.morphology import erode
from segmentation.observation import Observation

NO_SCAN = "This method needs a scan of the empty room."
ROOM_COMPONENTS, SPEAKER_COMPONENTS = 12, 5
DISTINCT_NATS = 5.0  # palettes this far apart leave the local model a third of its half
SURELY_NOT_ROOM = 30.0  # in variances
SHAKE = 0.01  # of the squared step to a neighbour: the camera may move by a tenth of a cell
# In levels squared: an edge of the room that halves a contrast, and a change that ends that.
ROOM_EDGE, CHANGED = 25.0, 25.0
MAJOR_SHARE = 0.25  # of the room, changed at once
REBUILDING_S = 1.0
UNSEEN_SAYS = 3.0  # in nats: where the room has not been seen, the people's mask stands in


class BackgroundCut(Baseline):
    def restart(self) -> None:
        self._room, self._speaker = Mixture(ROOM_COMPONENTS), Mixture(SPEAKER_COMPONENTS)
        self._uncertainty = np.zeros(self.intake.grid_shape, np.float32)
        self._was_room = np.zeros(self.intake.grid_shape, bool)

    def lacking(self, seen: Observation) -> str:
        return "" if self.background.scan_frames and seen.cues else NO_SCAN

    def foreground(self, given: Given) -> Array:
        grid, room, parameters = given.seen.grid, self.background.model, given.parameters
        change, room_steps = np.square(grid.color - room.color), contrast(room.color)
        evidence = self._color_term(grid, change, room_steps.sum(0))
        unseen = np.where(given.people.shown, UNSEEN_SAYS, -UNSEEN_SAYS)
        attenuation = parameters["attenuation"] * room_edges(change.sum(0), room_steps)
        bonds = contrast_bonds(contrast(grid.color), parameters["coherence"], attenuation)
        found = min_cut(np.where(room.seen > 0, evidence, unseen), bonds)
        self._was_room = found == 0
        self._uncertainty[self._was_room] *= exp(-grid.elapsed_s / REBUILDING_S)
        return found

    def _color_term(self, grid: Grid, change: Array, texture: Array) -> Array:
        room, noise = self.background.model, self.background.noise
        luma = (noise + 0.02 * room.color[0]) ** 2 + SHAKE * texture
        chroma = (0.6 * noise + 0.7) ** 2
        misfit = change[0] / luma + (change[1] + change[2]) / chroma
        local = np.exp(-0.5 * np.minimum(misfit, 100)) / (np.sqrt((2 * pi) ** 3 * luma) * chroma)

        # After a major change the local model is distrusted, and less is taken for the speaker.
        failed = self._was_room & (misfit > SURELY_NOT_ROOM)
        if failed.sum() > MAJOR_SHARE * self._was_room.sum():
            self._uncertainty[:] = 1
        unsure = self._uncertainty
        seeds = erode((misfit > SURELY_NOT_ROOM * (1 + 10 * unsure)).view(np.uint8), 1)
        self._speaker.fit(grid.color[:, seeds > 0])
        rebuilt = self._was_room & (unsure > 0.5)
        self._room.fit(np.where(rebuilt, grid.color, room.color).reshape(3, -1))

        # Palettes that differ need only the global model; alike, the two count equally.
        fitted = self._speaker.fitted and self._room.fitted
        divergence = self._speaker.divergence(self._room) if fitted else 0.0
        local_share = max(0.5 * exp(-divergence / DISTINCT_NATS), 0.05) * (1 - unsure)
        as_room = (1 - local_share) * self._room.density(grid.color) + local_share * local
        evidence: Array = np.log(self._speaker.density(grid.color) / as_room)
        return evidence


def room_edges(change: Array, room_steps: Array) -> Array:
    """Large at an edge of the room, unless either cell has changed: then it may be an outline."""
    either = np.maximum(change, [np.roll(change, -1, 1), np.roll(change, -1, 0)])
    attenuation: Array = room_steps / ROOM_EDGE * np.exp(-np.minimum(either / CHANGED, 50))
    return attenuation
