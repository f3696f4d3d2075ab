"""Follows the head as a camera operator would: still for small moves, smooth for large ones."""

from math import exp

import numpy as np

from segmentation.matte import Head

USUAL_HEAD = Head(0.5, 0.4, 0.16, 0.0)
# How far the head may stray before the picture follows: across, down, and in log size.
LEEWAY = np.array([0.07, 0.08, 0.25])
SETTLED = 0.15  # of the leeway
EASE_S = 0.3


class Framing:
    def __init__(self) -> None:
        self._aim = self._eased = self._shown = _pose((USUAL_HEAD,))
        self._moving = self._started = False

    def follow(self, heads: tuple[Head, ...], step_s: float) -> Head:
        """The head to frame. With nobody there, it stays where it was."""
        if heads:
            pose = _pose(heads)
            if not self._started:
                self._aim = self._eased = self._shown = pose
            strayed = np.abs((pose - self._shown) / LEEWAY).max()
            self._moving = strayed > (SETTLED if self._moving else 1)
            if self._moving:
                self._aim = pose
            self._started = True
        # Two lags in a row start as gently as they stop.
        share = 1 - exp(-step_s / EASE_S)
        self._eased = self._eased + (self._aim - self._eased) * share
        self._shown = self._shown + (self._eased - self._shown) * share
        x, y, size = self._shown.tolist()
        return Head(x, y, exp(size), 0.0)


def _pose(heads: tuple[Head, ...]) -> np.ndarray:
    """Several people count as one head that spans them all."""
    xs, ys = [head.x for head in heads], [head.y for head in heads]
    radius = max(head.radius for head in heads) + (max(xs) - min(xs)) / 3
    return np.array([(min(xs) + max(xs)) / 2, min(ys), np.log(max(radius, 0.01))])
