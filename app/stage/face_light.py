"""Face light: the exposure and white balance that the camera would have chosen for the speaker.

How bright a face is says nothing about its light, as dark skin in good light and pale skin in poor
light can be alike. The whites of the eyes, glints and pale clothes do say, so exposure goes by the
speaker's highlights. Likewise, a colour is corrected only if no skin has it.
"""

from dataclasses import replace
from math import atan2, cos, exp, hypot, inf, log, radians, sin

import cv2
import numpy as np

from app.stage.mapping import Tint
from gpu_kernels import compose
from gpu_kernels.backend import Array, Backend
from gpu_kernels.maths import clamp, ramp
from gpu_kernels.planes import BLACK, GREY_CHROMA, Planes, new_planes
from segmentation.frame import Frame
from segmentation.matte import Head, Matte

LOOK_EVERY_S, EASE_S = 0.25, 0.7
SAMPLES = 64  # across the face: enough to find the white of an eye
FACE_WIDTH, FACE_HEIGHT = 0.62, 0.75  # of the head's radius, either way: no hair and no room
FACE_HIGHLIGHTS, BODY_HIGHLIGHTS = 0.995, 0.95  # quantiles
INSIDE = np.ones((5, 5), np.uint8)  # a window behind the speaker shines around their outline
# Highlights, in levels of 255. Above the first the light is good; from the second down, they are
# raised all the way to the third.
WELL_LIT, DIM, AIM = 155.0, 115.0, 200.0
MOST_GAIN = 3.5
# All skin lies in a wedge of U and V, taken as shares of Y: the angle from U, and the length.
SKIN_HUES, SKIN_SATURATIONS = (radians(100), radians(152)), (0.02, 0.45)
USUAL_SKIN = -0.12, 0.16
SURELY_A_CAST = 0.08  # this far outside the wedge
STRONGEST_CAST = 0.25  # beyond it, the light is coloured on purpose, or this is no face
MOST_MEMORY = 0.75  # the share of the last picture that a still pixel keeps


class FaceLight:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._history: Planes | None = None
        self._aim: Array | None = None  # the log of the gain, and the shifts of U and V
        self._eased: Array = np.zeros(3)
        self._unseen_s, self._steadied = inf, False

    def lit(self, frame: Frame, matte: Matte, strength: float, step_s: float) -> tuple[Matte, Tint]:
        """The speaker with less noise, and the tint that lights them."""
        if not strength:
            self._aim, self._unseen_s, self._steadied = None, inf, False
            return matte, Tint()
        self._unseen_s += step_s
        if matte.heads and self._unseen_s >= LOOK_EVERY_S:
            self._unseen_s, aim = 0.0, _correction(frame.color, matte, matte.heads[0])
            if aim is not None:
                self._eased, self._aim = aim if self._aim is None else self._eased, aim
        if self._aim is None:
            return matte, Tint()
        self._eased = self._aim + (self._eased - self._aim) * exp(-step_s / EASE_S)
        log_gain, u, v = (strength * self._eased).round(3).tolist()
        if not (log_gain or u or v):
            self._steadied = False
            return matte, Tint()
        # One gain on all three planes is a change of exposure: hue and saturation stay.
        gain = exp(log_gain)
        black, grey = BLACK * (1 - gain), GREY_CHROMA * (1 - gain)
        return self._balanced(matte, gain, u, v), Tint((gain, gain, gain), (black, grey, grey))

    def _balanced(self, matte: Matte, gain: float, u: float, v: float) -> Matte:
        """A memory m leaves (1 - m) / (1 + m) of the noise's variance, which undoes the gain."""
        backend, (luma, *chroma) = self._backend, matte.foreground
        if self._history is None or self._history.y.shape != luma.shape:
            self._history, self._steadied = new_planes(backend, luma.shape), False
        memory = min((gain**2 - 1) / (gain**2 + 1), MOST_MEMORY) * self._steadied
        rows = backend.upload("face light", np.array([[memory, u], [memory, v]], np.float32))
        for i, plane in enumerate(chroma):
            args = plane, luma, self._history.y, self._history[1 + i], rows[i]
            backend.run(compose.balance, plane.shape, *args)
        backend.run(compose.denoise, luma.shape, luma, self._history.y, rows[0])
        self._steadied = True
        return replace(matte, foreground=self._history)


def _correction(color: Array, matte: Matte, head: Head) -> Array | None:
    rows, columns = color.shape[:2]
    x, y = head.x * columns, head.y * rows
    across, down = FACE_WIDTH * head.radius * rows, FACE_HEIGHT * head.radius * rows
    face = color[
        max(round(y - down), 0) : max(round(y + down), 0),
        max(round(x - across), 0) : max(round(x + across), 0),
    ]
    if not face.size:
        return None
    face = cv2.resize(face, (SAMPLES, SAMPLES), interpolation=cv2.INTER_NEAREST)
    highlights = _quantile(cv2.max(face[..., 0], face[..., 1]), FACE_HIGHLIGHTS)
    body = matte.grid.color[0][cv2.erode(matte.speaker, INSIDE) > 0]
    if body.size:
        highlights = max(highlights, _quantile(body, BODY_HIGHLIGHTS) * 255 / 219)
    log_gain = min(log(AIM / max(highlights, 1)), log(MOST_GAIN)) * ramp(highlights, WELL_LIT, DIM)

    luma, red, blue = cv2.mean(cv2.cvtColor(face, cv2.COLOR_RGB2YCrCb))[:3]
    luma = max(luma, 16.0)  # the hue of black is noise
    u, v = (blue - GREY_CHROMA) / luma, (red - GREY_CHROMA) / luma
    shift = ramp(_beyond_skin(u, v), 0, SURELY_A_CAST) * np.subtract(USUAL_SKIN, (u, v))
    return np.array([log_gain, *shift * STRONGEST_CAST / max(hypot(*shift), STRONGEST_CAST)])


def _beyond_skin(u: float, v: float) -> float:
    hue = clamp(atan2(v, u) % radians(360), *SKIN_HUES)
    saturation = clamp(u * cos(hue) + v * sin(hue), *SKIN_SATURATIONS)
    return hypot(u - saturation * cos(hue), v - saturation * sin(hue))


def _quantile(values: Array, share: float) -> float:
    rank = int(share * (values.size - 1))
    return float(np.partition(values, rank, axis=None)[rank])
