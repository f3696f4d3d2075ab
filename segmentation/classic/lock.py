"""The speaker lock, for methods that have regions and no other cue."""

from dataclasses import replace

import numpy as np

from gpu_kernels.backend import Array
from segmentation.cues.room import Comparison
from segmentation.grid import Grid
from segmentation.intake import Intake
from segmentation.matte import Cue
from segmentation.people.lock import Cast, SpeakerLock
from segmentation.people.sightings import Signs
from segmentation.regions import Regions

SOMEBODY = 0.3  # the network's mean over a region, which may hold more than the person
SHADED_PROOF = 0.4  # what is only darker than the room may be a shadow: alone, it proves nobody

Click = tuple[float, float] | None


class RegionLock:
    def __init__(self, intake: Intake) -> None:
        self._lock = SpeakerLock(intake)
        self.shown = np.zeros(intake.grid_shape, np.uint8)

    def update(
        self, grid: Grid, mask: Array, proof: Array, person: Array | None, click: Click
    ) -> Cast:
        """A region is someone if the mean of `proof` in it is above one half; no shape will do.

        A chair that has been moved has proof too, so the network must see a person in one of them.
        """
        regions = Regions.of(mask)
        proven = regions.mean(proof) > 0.5
        proven[0] = False
        if person is not None:
            proven &= (regions.mean(person)[proven] > SOMEBODY).any()
        followed = regions.mean(self.shown) > 0.5
        sure = regions.cells(proven).astype(np.float32)
        signs = Signs(sure, sure, sure, changed=sure, before=self.shown)
        cast = self._lock.update(grid, regions.cells(proven | followed), signs, None, click)
        if cast.shown and not click and not cast.shown[0].depth_m:
            # An arm that comes up from below is a region of its own, and too small for a person.
            rising = regions.boxes[:, 1] + regions.boxes[:, 3] == len(mask)
            cast = replace(cast, body=cast.body | regions.cells(followed & rising))
        self.shown = cast.body
        return cast


def proof_by_scan(room: Comparison, cues: frozenset[Cue]) -> Array:
    """0-1: something has come."""
    changed = room.unlike * (1 - room.level)
    if Cue.STEREO not in cues:  # two views of a blank wall can give any depth
        changed = np.maximum(changed, room.nearer)
    proof: Array = np.maximum(changed, SHADED_PROOF * (1 - room.alike))
    return proof
