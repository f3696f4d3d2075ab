"""Light matching: the speaker takes on a little of the background's brightness and colour."""

from math import exp

from app.stage.mapping import Tint
from app.stage.still import Color
from gpu_kernels.maths import clamp, mix
from gpu_kernels.planes import BLACK, GREY_CHROMA

NEUTRAL_LUMA = 140.0
# Small enough that skin still looks like the person's own.
GAIN_PER_LEVEL, DIMMEST, BRIGHTEST = 0.0006, 0.94, 1.04
CAST_SHARE, STRONGEST_CAST = 0.15, 4.0
EASE_S = 0.5  # a flickering video must not make the speaker flicker


class Light:
    def __init__(self) -> None:
        self._color: Color | None = None
        self._tint = Tint()

    def tint(self, background: Color | None, step_s: float) -> Tint:
        """With no background to match, the speaker keeps their own light."""
        if background is None:
            self._color = None
            return Tint()
        if background == self._color:
            return self._tint
        share = 1 - exp(-step_s / EASE_S)
        y, u, v = self._color or background
        y, u, v = (mix(a, b, share) for a, b in zip((y, u, v), background, strict=True))
        self._color = y, u, v
        gain = clamp(1 + GAIN_PER_LEVEL * (y - NEUTRAL_LUMA), DIMMEST, BRIGHTEST)
        self._tint = Tint((gain, 1.0, 1.0), (BLACK * (1 - gain), _cast(u), _cast(v)))
        return self._tint


def _cast(chroma: float) -> float:
    return clamp(CAST_SHARE * (chroma - GREY_CHROMA), -STRONGEST_CAST, STRONGEST_CAST)
