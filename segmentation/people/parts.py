"""Keeps what joins those who are shown. An arm may join them outside the picture."""

import numpy as np

from gpu_kernels.backend import Array
from segmentation.cues.evidence import Hints
from segmentation.cues.relief import Relief
from segmentation.cues.room import Comparison
from segmentation.people.lock import Cast
from segmentation.regions import Regions

ARM_M = 0.8  # how far to the side it may come in
# Depth is blind at the picture's side, where a passer-by and a hand look alike. There, colour alone
# vouches only for what is this close: the rest of someone who is coming in.
BLIND_M = 0.25


def parts_of(cast: Cast, found: Array, hints: Hints, relief: Relief, room: Comparison) -> Array:
    parts = Regions.of(found.view(np.uint8))
    keep = parts.touch(cast.body)
    left, top, columns, rows, _ = parts.boxes.T
    entering = np.minimum(left, found.shape[1] - left - columns) <= 1
    rising = top + rows >= found.shape[0] - 1
    if ((entering | rising) & ~keep)[1:].any():
        arrived = parts.mean(room.nearer) > 0.3
        unlike = parts.mean(room.unlike * (1 - hints.crowded)) > 0.5
        held = relief.clear * np.maximum(hints.before, hints.may_be_held)
        belongs = np.maximum(np.maximum(hints.person, held), np.maximum(room.nearer, room.unlike))
        rising &= parts.mean(belongs) > 0.5
        for person in cast.shown:
            aside_m = abs(parts.centres[:, 0] - person.x) / person.cells_per_m
            by_color = unlike & (aside_m < (BLIND_M if person.depth_m else ARM_M))
            keep |= (aside_m < ARM_M) & np.where(entering, arrived | by_color, rising)
    return parts.cells(keep)
