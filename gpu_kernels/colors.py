"""Whether a colour is the room B, the speaker F, or a mix of the two. Cells and quads share it."""

from math import sqrt

from gpu_kernels.maths import clamp, mix

Color = tuple[float, float, float]  # Y, U, V, each 0 for black
Variance = tuple[float, float]  # of Y, and of U and V
Gaussian = tuple[Color, Variance]

# Variances are in levels squared. The speaker's edge is lit otherwise than their inside.
RIM_VARIANCE, ROUNDING_VARIANCE = 3.0, 0.7
CHROMA_NOISE = 0.33  # of the variance of luma's
PLATE_SLACK = 0.012  # the share by which the light may have changed unnoticed
ROOM_SPREAD = 2.0  # a colour is this much further from its neighbours than they are apart


def speaker_model(local: Gaussian, noise: float) -> Gaussian:
    luma, chroma = local[1][0] + noise * noise, local[1][1] + CHROMA_NOISE * noise * noise
    return local[0], (luma + RIM_VARIANCE, chroma + RIM_VARIANCE)


def room_model(local: Gaussian, plate: Color, gain: float, trust: float, noise: float) -> Gaussian:
    """The very pixel of the clean plate as far as that is trusted, or else its surroundings."""
    color = between(local[0], (gain * plate[0], gain * plate[1], gain * plate[2]), trust)
    guess, slack = ROOM_SPREAD * (1.0 - trust), PLATE_SLACK * color[0]
    luma = guess * local[1][0] + noise * noise + slack * slack
    return color, (luma, guess * local[1][1] + CHROMA_NOISE * noise * noise + ROUNDING_VARIANCE)


def explain(
    color: Color, speaker: Gaussian, room: Gaussian
) -> tuple[float, float, float, float, float]:
    """Return five numbers, each 0-1.

    They are the speaker's share if the colour is a mix, how far apart F and B are, and how far
    the colour is from that mix, from F and from B.
    """
    gap, offset = _minus(speaker[0], room[0]), _minus(color, room[0])
    either = speaker[1][0] + room[1][0], speaker[1][1] + room[1][1]
    apart = _dot(gap, gap, either)
    share = clamp(_dot(offset, gap, either) / (apart + 1e-3), 0.0, 1.0)
    weight = share * share
    mixed = mix(room[1][0], speaker[1][0], weight), mix(room[1][1], speaker[1][1], weight)
    from_mix = _distance(_minus(color, between(room[0], speaker[0], share)), mixed)
    from_speaker = _distance(_minus(color, speaker[0]), speaker[1])
    return share, squash(sqrt(apart) / 3.0), from_mix, from_speaker, _distance(offset, room[1])


def squash(value: float) -> float:
    """Into -1 to 1, with 1 at one half."""
    return value / (1.0 + abs(value))


def between(a: Color, b: Color, share: float) -> Color:
    return mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share)


def _minus(a: Color, b: Color) -> Color:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _dot(a: Color, b: Color, variance: Variance) -> float:
    return a[0] * b[0] / variance[0] + (a[1] * b[1] + a[2] * b[2]) / variance[1]


def _distance(offset: Color, variance: Variance) -> float:
    return squash(sqrt(_dot(offset, offset, variance)) / 3.0)
