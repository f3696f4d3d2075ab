"""Whether a colour is the room B, the speaker F, or a mix of the two. Cells and quads share it."""

from math import sqrt

from gpu_kernels.maths import clamp, mix

Color = tuple[float, float, float]  # Y, U, V, each 0 for black
Variance = tuple[float, float]  # of Y, and of U and V
Look = tuple[Color, Variance]

# In levels squared: the speaker's edge is lit otherwise than the inside that F is taken from.
RIM_VARIANCE, RIM_CHROMA_VARIANCE = 3.1, 2.2
CHROMA_NOISE = 0.34  # of the variance of luma's
ROUNDING_VARIANCE = 0.67
PLATE_SLACK = 0.012  # the share by which the light may have changed unnoticed
# How much further a colour is from its neighbours than they are from each other.
ROOM_SPREAD, SPEAKER_SPREAD = 1.9, 0.79
TAIL = 0.38  # of the distribution: the larger, the narrower its peak
ANY_COLOR = 2e-06  # a strap or a button is the speaker's, though like nothing near it
MIX_SPAN = 4.2  # in variances: F and B must be this far apart before a mix is told from them
HAND_OVER = 0.25  # of sureness, from depth to colour


def speaker_look(local: Look, noise: float) -> Look:
    luma = SPEAKER_SPREAD * local[1][0] + noise * noise + RIM_VARIANCE
    chroma = SPEAKER_SPREAD * local[1][1] + CHROMA_NOISE * noise * noise + RIM_CHROMA_VARIANCE
    return local[0], (luma, chroma)


def room_look(local: Look, learned: Color, gain: float, trust: float, noise: float) -> Look:
    """The very pixel of the learned room as far as that is trusted, or else its surroundings."""
    color = between(local[0], (gain * learned[0], gain * learned[1], gain * learned[2]), trust)
    guess = ROOM_SPREAD * (1.0 - trust)
    luma = guess * local[1][0] + noise * noise + (PLATE_SLACK * color[0]) ** 2
    return color, (luma, guess * local[1][1] + CHROMA_NOISE * noise * noise + ROUNDING_VARIANCE)


def explain(color: Color, speaker: Look, room: Look) -> tuple[float, float, float, float]:
    """Return its likelihood as room, as speaker and as a mix, and the speaker's share in that."""
    gap, offset = _minus(speaker[0], room[0]), _minus(color, room[0])
    either = speaker[1][0] + room[1][0], speaker[1][1] + room[1][1]
    share = clamp(_dot(offset, gap, either) / (_dot(gap, gap, either) + 1e-3), 0.0, 1.0)
    weight = share * share
    mixed = mix(room[1][0], speaker[1][0], weight), mix(room[1][1], speaker[1][1], weight)
    as_mix = _likelihood(_minus(color, between(room[0], speaker[0], share)), mixed)
    as_mix /= sqrt(1.0 + _dot(gap, gap, mixed) / MIX_SPAN)  # it is spread out from B to F
    as_speaker = _likelihood(_minus(color, speaker[0]), speaker[1]) + ANY_COLOR
    return _likelihood(offset, room[1]), as_speaker, as_mix, share


def sureness(as_room: float, as_speaker: float, as_mix: float) -> float:
    """0-1. The paper's |dF - dB|, but for hair: what lies midway can be sure to be a mix."""
    return 1.0 - sqrt(min(as_room, as_speaker) / max(as_room, as_speaker, as_mix, 1e-30))


def beyond_margin(sure: float, margin: float) -> float:
    """1 where colour decides and 0 where depth does; the hand-over is soft, so it can't flicker."""
    return clamp((sure - margin) / HAND_OVER + 1.0 - margin, 0.0, 1.0)


def between(a: Color, b: Color, share: float) -> Color:
    return mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share)


def _minus(a: Color, b: Color) -> Color:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _dot(a: Color, b: Color, variance: Variance) -> float:
    return a[0] * b[0] / variance[0] + (a[1] * b[1] + a[2] * b[2]) / variance[1]


def _likelihood(offset: Color, variance: Variance) -> float:
    """Student's t: real colours have long tails, and it needs no exponential."""
    fit = 1.0 / (1.0 + TAIL * _dot(offset, offset, variance))
    return fit * fit * fit * sqrt(fit / variance[0]) / variance[1]
