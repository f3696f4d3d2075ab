"""Follows the head as a camera operator would: still for small moves, smooth for large ones."""

from math import exp, log

from gpu_kernels.maths import mix
from segmentation.matte import Head

Pose = tuple[float, float, float]  # across, down, and the log of the radius

USUAL_HEAD = Head(0.5, 0.4, 0.16, 0.0)
# How far the head may stray before the picture follows.
LEEWAY = 0.07, 0.08, 0.25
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
            strayed = max(abs(pose[i] - self._shown[i]) / LEEWAY[i] for i in range(3))
            self._moving = strayed > (SETTLED if self._moving else 1)
            if self._moving:
                self._aim = pose
            self._started = True
        # Two lags in a row start as gently as they stop.
        share = 1 - exp(-step_s / EASE_S)
        self._eased = _towards(self._eased, self._aim, share)
        self._shown = _towards(self._shown, self._eased, share)
        x, y, size = self._shown
        return Head(x, y, exp(size), 0.0)


def _pose(heads: tuple[Head, ...]) -> Pose:
    """Several people count as one head that spans them all."""
    xs, ys = [head.x for head in heads], [head.y for head in heads]
    radius = max(head.radius for head in heads) + (max(xs) - min(xs)) / 3
    return (min(xs) + max(xs)) / 2, min(ys), log(max(radius, 0.01))


def _towards(a: Pose, b: Pose, share: float) -> Pose:
    return mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share)
