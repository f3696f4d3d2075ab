"""Reads the face detector: MediaPipe's short-range BlazeFace."""

from functools import cache

import numpy as np

from gpu_kernels.backend import Array
from segmentation.frame import Frame
from segmentation.grid import Window
from segmentation.person.crop import crop
from segmentation.person.heads import Spot
from segmentation.person.networks import Network

SEARCH_RADII = 3.0  # around where the head should be
LIKELY_LOGIT = 0.4  # a probability of 0.6


def find_face(network: Network, frame: Frame, near: Spot) -> Spot | None:
    side = max(round(2 * SEARCH_RADII * near.radius), 2)
    window = Window(round(near.y - side / 2), round(near.x - side / 2), side, side)
    rgb, _ = crop(frame.color, window, network.input_shape)
    boxes, logits = network(rgb * 2 - 1)
    best = int(logits.argmax())
    if logits[best, 0] < LIKELY_LOGIT:
        return None
    x, y, width, _ = boxes[best, :4] / network.input_shape[0]
    across, down = _anchors()[best] + (x, y)
    # The box runs from the brows to the chin; the head's centre is a little higher.
    return Spot(
        float(window.left + across * side),
        float(window.top + (down - 0.15 * width) * side),
        float(0.52 * width * side),
    )


@cache
def _anchors() -> Array:
    """Their centres, 0-1: two in each cell of a 16x16 grid, then six in each of an 8x8 one."""
    return np.array(
        [
            ((x + 0.5) / cells, (y + 0.5) / cells)
            for cells, each in ((16, 2), (8, 6))
            for y in range(cells)
            for x in range(cells)
            for _ in range(each)
        ]
    )
