"""The uncertainty zone around the outline: wide where it is wispy, narrow elsewhere."""

from math import sqrt

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST
from gpu_kernels.maths import mix, ramp, real
from segmentation.grid import CELLS
from segmentation.morphology import grow, shrink, soften
from segmentation.outline.correction import Correction, Finding

# Its width in cells, and the share of its blur that is trimmed off on either side
EDGE_SIGMA, EDGE_OUTSIDE, EDGE_INSIDE = 0.92, 0.063, 0.27
HAIR_SIGMA, HAIR_OUTSIDE, HAIR_INSIDE = 1.3, 0.03, 0.03
FURTHEST_CELLS = 4  # from the speaker: nothing beyond is ever shown
WISPY_FROM, WISPY_RANGE = 0.24, 0.24  # the share of mixed cells nearby
WISPY_AWAY = 0.76  # far from a head, mixed cells are more often a pattern than hair
HAIR_SHARE = 0.54  # near one, the outline is always this wispy
SOLID = 0.31  # how much likelier the speaker is where depth sees one unbroken surface


class Zone:
    def __init__(self, shape: tuple[int, int]) -> None:
        # The prior that a cell is the speaker, between 0 and 1 in the zone; and how wispy it is.
        self.planes = np.zeros((2, *shape), np.float32)
        self._scale = min(sqrt(shape[0] * shape[1] / CELLS), 1)  # a tiny frame has fewer cells

    def mark(self, found: Finding, corrected: Correction, feather: float) -> Array:
        """Return the mask that it surrounds."""
        soft, mask = corrected.soft, (corrected.soft > 0.5).view(np.uint8)
        narrow, wide = (soften(soft, self._scale * sigma) for sigma in (EDGE_SIGMA, HAIR_SIGMA))
        hints = soften(corrected.mixed, 1.5), found.hair, shrink(found.smooth, 1), float(feather)
        reached = grow(mask, FURTHEST_CELLS)
        HOST.run(_prior, soft.shape, soft, narrow, wide, *hints, reached, self.planes)
        return mask


def _prior(
    y: int,
    x: int,
    soft: Array,
    narrow: Array,
    wide: Array,
    mixed: Array,
    hair: Array,
    solid: Array,
    feather: float,
    reached: Array,
    zone: Array,
) -> None:
    near_head = real(hair[y, x]) / 255.0
    wisps = ramp(mixed[y, x] - WISPY_FROM, 0.0, WISPY_RANGE) * mix(WISPY_AWAY, 1.0, near_head)
    wisps = max(wisps, HAIR_SHARE * near_head)
    at_edge = ramp(narrow[y, x], EDGE_OUTSIDE, 1.0 - EDGE_INSIDE)
    prior = mix(at_edge, ramp(wide[y, x], HAIR_OUTSIDE, 1.0 - HAIR_INSIDE), wisps)
    prior = min(prior * (1.0 + SOLID * solid[y, x] * soft[y, x]), 1.0)
    feathered = min(prior, ramp(wide[y, x], 0.3, 0.99))
    zone[0, y, x], zone[1, y, x] = real(reached[y, x]) * mix(prior, feathered, feather), wisps
