"""Which cells have the colour of the speaker's own face.

Colours are compared in the log colour-opponent space of Darrell et al.,
"Integrated person tracking using stereo, color, and pattern detection" (1998). There, shading moves
only the first coordinate and the lamp's colour moves face and hands alike, so no tone is built in.
"""

from math import exp

import cv2
import numpy as np

from gpu_kernels.backend import Array

LIFT = 8  # added to R, G and B, so that noise in the shadows has no hue
# The grid's Y, U, V and 1 -> R, G, B.
TO_RGB = np.array([[1.164, 0, 1.596, LIFT], [1.164, -0.392, -0.813, LIFT], [1.164, 2.017, 0, LIFT]])
OPPONENT = np.array([[0, 1, 0], [1, -1, 0], [-0.5, -0.5, 1]])
# Turned so that the second axis runs from pale to deep skin, and the third across all skin.
AXES = np.array([[1, 0, 0], [0, 0.7, -0.7], [0, 0.7, 0.7]]) @ OPPONENT
# How far a hand may be from the face along each. A palm can be far paler than its owner's face.
BELOW, ABOVE = np.array([0.9, 0.24, 0.13]), np.array([1.3, 0.24, 0.13])
MEMORY_S = 0.5  # a hand that passes the face, or a glance aside, changes little


class Skin:
    def __init__(self) -> None:
        self._face: Array | None = None

    def find(self, color: Array, face: Array, step_s: float) -> Array:
        """255 where `color` (Y, U and V planes) is like the cells that the mask `face` marks."""
        rgb: Array = cv2.transform(cv2.merge(list(color)), TO_RGB)
        tones = cv2.transform(cv2.log(np.maximum(rgb, 1, out=rgb)), AXES)
        if len(samples := tones[face]):
            self._learn(samples, step_s)
        if self._face is None:
            return np.zeros(face.shape, np.uint8)
        return cv2.inRange(tones, self._face - BELOW, self._face + ABOVE)

    def _learn(self, samples: Array, step_s: float) -> None:
        # The darker half holds the eyes, the beard and the hair.
        lit = samples[np.argsort(samples[:, 0])[len(samples) // 2 :]]
        median = np.sort(lit, axis=0)[len(lit) // 2].astype(float)
        known = median if self._face is None else self._face
        self._face = median + (known - median) * exp(-step_s / MEMORY_S)
