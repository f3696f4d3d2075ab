"""Drawn people who point, turn pages, wave and talk, with the fingertip known exactly.

Points are in metres, as complex numbers: right of the camera's axis + below it * 1j.
"""

from cmath import rect
from dataclasses import dataclass
from math import pi, sin

import cv2
import numpy as np

from segmentation.frame import Frame, Lens
from segmentation.matte import Head

# From very light to very deep.
SKIN_TONES = [
    (246, 222, 205), (238, 200, 175), (224, 178, 140), (205, 156, 112), (180, 130, 92),
    (155, 108, 74), (126, 84, 58), (98, 66, 48), (72, 50, 40), (52, 38, 32),
]  # fmt: skip
SHIRTS = [(40, 60, 120), (30, 30, 34), (225, 225, 228), (40, 110, 70), (170, 30, 60)]
WALLS = [(190, 195, 200), (200, 175, 140), (90, 100, 110), (150, 110, 80)]
LAMPS = [(1, 1, 1), (1, 0.88, 0.7), (0.8, 0.88, 1), (0.6, 0.6, 0.6)]
# Each finger's knuckle (along the hand + across it * 1j), its length and its spread.
FINGERS = [
    (0.04 - 0.03j, 0.078, -0.2), (0.045 - 0.01j, 0.086, -0.05),
    (0.042 + 0.011j, 0.08, 0.1), (0.034 + 0.03j, 0.062, 0.3),
]  # fmt: skip
FINGER_RADIUS_M = 0.009


@dataclass(frozen=True)
class Pose:
    palm: complex  # from the head's centre, for an arm on the picture's right
    angle: float = 0.0  # clockwise from straight up
    closed: float = 0.0  # 0 is an open hand and 1 a fist
    pointing: bool = False  # the first finger stays out


class Actor:
    """The seed picks the clothes, the room, the lamp, the distance, the size and the arm."""

    def __init__(self, tone, seed, size=(640, 360), fps=30):
        self.random = random = np.random.default_rng([tone, seed])
        self.size, self.fps, self.lens = size, fps, Lens.usual(*size)
        self.skin = np.array(SKIN_TONES[tone], float)
        # Deep skin has much paler palms.
        self.palm = self.skin + (np.array([205, 160, 135]) - self.skin) * 0.045 * tone
        self.shirt, self.wall, self.lamp = (
            np.array(kind[random.integers(len(kind))], float) for kind in (SHIRTS, WALLS, LAMPS)
        )
        self.distance_m, self.build = random.uniform(1.1, 2.0), random.uniform(0.9, 1.1)
        self.side, self.sleeves = random.choice([-1, 1]), random.random() < 0.5
        self.spread, self.forward_m = random.uniform(0.4, 1.3), random.uniform(0, 0.2)
        self.head_m = complex(-0.12 * self.side, -0.1 * self.distance_m)
        self._grain = random.normal(0, 2.5, (size[1] + 32, size[0], 3)).astype(np.float32)

    def head(self):
        x, y = self._pixel(self.head_m, self.distance_m)
        radius = 0.08 * self.lens.fx / self.distance_m / self.size[1]
        return Head(x / self.size[0], y / self.size[1], radius, self.distance_m)

    def frame(self, pose, index):
        """The frame, its alpha, and the first finger's tip in pixels."""
        self._rgb = np.empty((*self.size[::-1], 3), np.uint8)
        cv2.rectangle(self._rgb, (0, 0), self.size, self.wall * self.lamp, -1)
        self._depth = np.full(self.size[::-1], 1000 * (self.distance_m + 1.2), np.uint16)
        self._alpha = np.zeros(self.size[::-1], np.uint8)
        self._body()
        tip = self._arm(pose)
        grain = self._grain[self.random.integers(32) :][: self.size[1]]
        rgb = cv2.add(cv2.GaussianBlur(self._rgb, (3, 3), 0.7), grain, dtype=cv2.CV_8U)
        depth = np.uint16(self._depth * (1 + 0.002 * grain[..., 0]))
        return Frame(rgb, index / self.fps, self.lens, depth), self._alpha, tip

    def _body(self):
        z = self.distance_m
        self._stroke(0.05j, 0.2j, 0.05, 0.75 * self.skin, z)
        self._stroke(0.38j, 2j, 0.17, self.shirt, z)
        self._stroke(-0.15 + 0.25j, 0.15 + 0.25j, 0.065, self.shirt, z)
        self._stroke(-0.19 + 0.27j, -0.22 + 0.8j, 0.045, self.shirt, z)
        self._stroke(-0.035j, 0, 0.083, np.array([40, 30, 25]), z)
        self._stroke(0.01j, 0.04j, 0.07, self.skin, z)
        for eye in -0.03, 0.03:
            self._stroke(eye - 0.007, eye + 0.007, 0.006, np.array([30, 25, 25]), z)

    def _arm(self, pose):
        z, ahead = self.distance_m - self.forward_m, rect(self.build, pose.angle - pi / 2)

        def on_hand(start, end, radius_m, color):
            start, end = pose.palm + ahead * start, pose.palm + ahead * end
            return self._stroke(start, end, radius_m * self.build, color, z)

        elbow, arm = pose.palm - 0.3 * ahead, self.shirt if self.sleeves else 0.9 * self.skin
        self._stroke(0.18 + 0.26j, elbow, 0.047, self.shirt, (z + self.distance_m) / 2)
        on_hand(-0.09, 0, 0.028, self.skin)
        on_hand(-0.3, -0.1, 0.032, arm)
        on_hand(-0.3, -0.2, 0.039, arm)
        color = self.skin if pose.pointing else self.palm
        on_hand(-0.012, 0.012, 0.041, color)
        folded = 1 if pose.pointing else pose.closed
        on_hand(-0.02 - 0.025j, 0.025 - (0.075 - 0.04 * folded) * 1j, 0.011, color)
        for i, (knuckle, length, spread) in reversed(list(enumerate(FINGERS))):
            out = 1 if pose.pointing and i == 0 else 1 - 0.9 * folded
            direction = rect(1, spread * self.spread)
            on_hand(knuckle / 2, knuckle + direction * length * out, FINGER_RADIUS_M, 0.92 * color)
        tip = pose.palm + ahead * (knuckle + direction * (length * out + FINGER_RADIUS_M))
        return self._pixel(self._placed(tip), z)

    def _placed(self, point):
        return self.head_m + complex(point.real * self.side, point.imag)

    def _pixel(self, point, z):
        scale = self.lens.fx / z
        return self.lens.cx + point.real * scale, self.lens.cy + point.imag * scale

    def _stroke(self, start, end, radius_m, color, z):
        ends = [
            np.round(self._pixel(self._placed(complex(p)), z)).astype(int) for p in (start, end)
        ]
        width = max(round(2 * radius_m * self.lens.fx / z), 1)
        for plane, value in (
            (self._rgb, color * self.lamp),
            (self._depth, 1000 * z),
            (self._alpha, 255),
        ):
            cv2.line(plane, *ends, value, width)


def pointing(actor, seconds=1.0):
    """An outstretched arm that sweeps slowly."""
    start, rate = actor.random.uniform(0.9, 1.5), actor.random.uniform(-0.25, 0.25)
    for angle in start + rate * _times(actor, seconds):
        yield Pose(0.18 + 0.26j + rect(0.36, angle - pi / 2), angle, pointing=True)


def grabbing(actor):
    """The gesture once, at the actor's own pace, with an unsteady hand."""
    uniform = actor.random.uniform
    lengths = [uniform(0.4, 0.8), uniform(0.1, 0.3), uniform(0.25, 0.7), uniform(0.1, 0.3), 0.3]
    palm, angle = complex(uniform(0.28, 0.4), uniform(0, 0.18)), uniform(-0.3, 0.4)
    for t in _times(actor, sum(lengths)):
        closed = np.interp(t, np.cumsum(lengths), [0, 1, 1, 0, 0])
        yield Pose(palm + 0.008 * complex(sin(3 * t), sin(4 * t)), angle, closed)


def waving(actor, seconds=2.0):
    """An open hand that swings from the elbow, after a pause."""
    swing, hertz = actor.random.uniform(0.1, 0.5), actor.random.uniform(1, 3)
    for t in _times(actor, seconds):
        angle = 0.15 + swing * sin(2 * pi * hertz * max(t - 0.4, 0))
        yield Pose(0.33 + 0.38j + rect(0.3, angle - pi / 2), angle)


def talking(actor, seconds=3.0):
    """A hand that beats time, turns and loosely curls."""
    rates, phases = actor.random.uniform(1.5, 7, 4), actor.random.uniform(0, 2 * pi, 4)
    for t in _times(actor, seconds):
        across, down, turn, curl = np.sin(rates * t + phases)
        palm = complex(0.32 + 0.08 * across, 0.2 + 0.1 * down)
        yield Pose(palm, 0.3 + 0.5 * turn, 0.25 + 0.25 * curl)


def beating(actor):
    """A raised, open hand that pauses, dips, pauses and comes back: the gesture's likeness."""
    dip = actor.random.uniform(0.04, 0.1)
    return (Pose(pose.palm + 1j * dip * pose.closed, pose.angle) for pose in grabbing(actor))


def _times(actor, seconds):
    return np.arange(0, seconds, 1 / actor.fps)
