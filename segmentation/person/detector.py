"""Runs the person network on every frame in which something has moved.

It needs nothing from the later steps, so it can work a frame ahead of them on another thread.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.frame import Frame
from segmentation.grid import Window, grid_shape
from segmentation.morphology import blur, dilate, opened
from segmentation.person.crop import crop, input_shape, on_grid, reframed, window_around
from segmentation.person.keyframe import Keyframe, thumbnail
from segmentation.person.networks import Network, Networks, state_shapes

# In cells: how far the colour stage may follow an outline alone. MediaPipe's is rougher anyway.
DRIFT, LIGHT_DRIFT = 0.15, 0.35
# The window holds all that was a person or has moved lately, with a margin in frame heights.
LATELY_S, MARGIN, LEAST_MARGIN = 1.5, 0.1, 0.05
SHRINK_BELOW = 0.8  # of its area
SPECK_CELLS = 3  # half the width of what is too small to widen it for
MOST_ENLARGED = 2  # a tiny frame gets a smaller input
LIGHT_MEMORY = 0.7  # the last answer's weight, where the picture is still


class Detection(NamedTuple):
    networks: Networks
    probability: Array  # of a person, on the grid
    window: Window
    gain: float
    guide: Array | None  # the matting network's, for the window

    @property
    def person(self) -> Array:
        return (self.probability > 0.5).view(np.uint8)


class Detector:
    """For frames of one size."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self._shape = size, grid_shape(size[::-1])
        self._last: Detection | None = None
        self._window = Window(0, 0, *self._shape)
        self._state: Sequence[Array] = []
        self._mirrors = True
        self._keyframe: Keyframe | None = None
        self._started_s = 0.0
        self._needed_s = np.full(self._shape, -np.inf)

    def detect(self, frame: Frame, networks: Networks) -> Detection:
        """While the last answer holds, it returns that very object."""
        small, now_s = thumbnail(frame.color, self._shape), frame.time_s
        if self._last and self._keyframe and self._last.networks.matting is networks.matting:
            changed, holds = self._keyframe.compare(small, now_s)
            if holds:
                return self._last
            self._needed_s[opened(changed, 1) > 0] = now_s
        else:  # the whole frame, to find out where to look closer
            self._state, self._started_s = [], now_s
            self._window = Window(0, 0, *self._shape)
            changed = np.ones(self._shape, np.uint8)
            self._infer(frame, networks, self._window, changed)
        detection = self._infer(frame, networks, self._window_at(now_s), changed)
        drift = DRIFT if networks.matting else LIGHT_DRIFT
        self._keyframe = Keyframe(small, detection.person, drift, now_s, now_s - self._started_s)
        return detection

    def _window_at(self, time_s: float) -> Window:
        """It stays put while it can, as each move blurs the network's memory."""
        needed = (self._needed_s > time_s - LATELY_S).view(np.uint8)
        wanted = window_around(needed, MARGIN)
        fits = self._window.holds(window_around(needed, LEAST_MARGIN))
        if not fits or wanted.area < SHRINK_BELOW * self._window.area:
            self._window = wanted
        return self._window

    def _infer(self, frame: Frame, networks: Networks, window: Window, changed: Array) -> Detection:
        if networks.matting:
            pixels = min(networks.matting_pixels, MOST_ENLARGED * frame.size[0] * frame.size[1])
            shape = input_shape(window.columns / window.rows, pixels)
            rgb, gain = crop(frame.color, window, shape)
            alpha, guide, self._state = networks.matting.infer(rgb, self._memory(window, shape))
            probability = on_grid(alpha, window, self._shape)
        else:
            rgb, gain = crop(frame.color, window, networks.portrait.input_shape)
            probability, guide = self._light(networks.portrait, rgb, window, changed), None
        self._last = Detection(networks, probability, window, gain, guide)
        self._needed_s[opened(self._last.person, SPECK_CELLS) > 0] = frame.time_s
        return self._last

    def _light(self, network: Network, rgb: Array, window: Window, changed: Array) -> Array:
        """MediaPipe's network has no memory, and errs differently on the mirror image. So it gets
        each in turn, and its answers are averaged where the picture is still."""
        self._mirrors = not self._mirrors
        alpha = cv2.flip(network(cv2.flip(rgb, 1))[0], 1) if self._mirrors else network(rgb)[0]
        probability = on_grid(alpha, window, self._shape)
        if self._last:
            kept = LIGHT_MEMORY * blur(1 - dilate(changed, 1), 0.8)
            probability += kept * (self._last.probability - probability)
        return probability

    def _memory(self, window: Window, shape: tuple[int, int]) -> Sequence[Array]:
        """The recurrent state, moved into this window."""
        if not (self._last and self._state) or self._last.guide is None:
            return []
        if window == self._last.window and shape == self._last.guide.shape[1:]:
            return self._state
        return [
            np.array([reframed(channel, self._last.window, window, to[1:]) for channel in maps])
            for maps, to in zip(self._state, state_shapes(shape), strict=True)
        ]
