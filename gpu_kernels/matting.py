"""The outline at full resolution: one call is one quad of the uncertainty zone.

The grid says what the speaker and the room look like nearby and where depth puts the outline;
the plate says what the room looks like at this very quad. What passes from one kernel to the next
is in bytes: the tiles lie scattered, and fetching them costs more than the arithmetic.
"""

from gpu_kernels.backend import TILE_COLUMNS, Array
from gpu_kernels.colors import (
    Color,
    Look,
    beyond_margin,
    explain,
    room_look,
    speaker_look,
    sureness,
)
from gpu_kernels.maths import byte, clamp, mix, ramp, real, whole
from gpu_kernels.planes import BLACK, GREY_CHROMA, quad_color
from gpu_kernels.plate import plate_color, plate_sight

# The fields. A look is Y, U, V and its two variances.
SPEAKER, ROOM, GAIN, TRUST, PRIOR, WISPS = 0, 5, 10, 11, 12, 13
LOOK_FIELDS, FIELDS = 12, 14
# The dials
MARGIN, CONTRAST, FEATHER, NOISE, MEMORY = 0, 1, 2, 3, 4
# Planes that are read around a quad have a tile more on each side, so that no column is negative.
APRON = TILE_COLUMNS

# How likely a mix is, beside pure speaker and pure room.
MIXED_AT_EDGE = 3.4
MIXED_IN_HAIR = 5.8
# Neighbours help each other as far as their luma is within this many times the noise.
GUIDE_SPREAD = 7.5
NEAR_WEIGHT = 1.2
DEPTH_EDGE_SLOPE = 2.4  # where depth decides, its edge is this much steeper than the prior
STILL_WITHIN, MOVING_FROM = 0.79, 4.0  # times the noise
TINT_SHARE = 0.66  # how much a change of tint counts, beside one of luma
JUMP = 2.3  # the more the alpha leaps, the less it is noise
NEIGHBOUR = 0.25  # its share in a pixel
# How alpha goes with luma: as in the nearest quads, or for a finer strand as in F and B.
GUIDE_GAIN, DETAIL_REACH, GAP_WEIGHT = 0.83, 3.6, 0.024
DETAIL_FLOOR = 82.0  # in levels squared: with less contrast, luma does not sharpen the alpha

Three = tuple[float, float, float]
Row = tuple[int, int, float]


def widen_fields(y: int, x: int, looks: Array, zone: Array, fields: Array, step: float) -> None:
    """Interpolate along the rows, so that the other kernels read whole vectors and never gather."""
    left, right, share = _between_cells(x, step, looks.shape[1])
    for field in range(LOOK_FIELDS):
        fields[field, y, x] = mix(looks[y, left, field], looks[y, right, field], share)
    fields[PRIOR, y, x] = mix(zone[0, y, left], zone[0, y, right], share)
    fields[WISPS, y, x] = mix(zone[1, y, left], zone[1, y, right], share)


def weigh_colors(
    y: int,
    x: int,
    luma: Array,
    u: Array,
    v: Array,
    plate: Array,
    fields: Array,
    dials: Array,
    votes: Array,
    behind: Array,
    step: float,
) -> None:
    """`votes` gets colour's alpha, how sure colour is, and the luma; `behind` the room's colour."""
    row = _between_cells(y, step, fields.shape[1])
    color = quad_color(luma, u, v, y, x)
    learned, gain = plate_color(plate, y, x), _field(fields, GAIN, row, x)
    trust = plate_sight(plate, y, x) * _field(fields, TRUST, row, x)
    room = room_look(_look(fields, ROOM, row, x), learned, gain, trust, dials[NOISE])
    speaker = speaker_look(_look(fields, SPEAKER, row, x), dials[NOISE])
    as_room, as_speaker, as_mix, share = explain(color, speaker, room)

    prior = _field(fields, PRIOR, row, x)
    mixing = mix(MIXED_AT_EDGE, MIXED_IN_HAIR, _field(fields, WISPS, row, x))
    mixed = mixing * prior * (1.0 - prior) * as_mix
    opaque, empty = prior * prior * as_speaker, (1.0 - prior) * (1.0 - prior) * as_room
    alpha = (opaque + mixed * share) / (opaque + mixed + empty + 1e-30)
    votes[0, y, x + APRON] = byte(255.0 * alpha)
    votes[1, y, x + APRON] = byte(255.0 * sureness(as_room, as_speaker, as_mix))
    votes[2, y, x + APRON] = luma[y, x]
    behind[0, y, x] = byte(room[0][0] + BLACK)
    behind[1, y, x], behind[2, y, x] = (
        byte(room[0][1] + GREY_CHROMA),
        byte(room[0][2] + GREY_CHROMA),
    )


def decide(
    y: int,
    x: int,
    votes: Array,
    fields: Array,
    dials: Array,
    behind: Array,
    history: Array,
    decider: Array,
    u: Array,
    v: Array,
    step: float,
) -> None:
    """Apply the confidence margin, steady the result, and take the room's tint out.

    `history` holds alpha, luma and tint.
    """
    column = x + APRON
    luma, reach = real(votes[2, y, column]), (GUIDE_SPREAD * dials[NOISE]) ** 2
    heard, weight = _listen(votes, y, x, luma, reach)
    by_color = (_share(votes[0, y, column]) + NEAR_WEIGHT * heard) / (1.0 + NEAR_WEIGHT * weight)

    row = _between_cells(y, step, fields.shape[1])
    prior = _field(fields, PRIOR, row, x)
    by_depth = clamp(0.5 + DEPTH_EDGE_SLOPE * (prior - 0.5), 0.0, 1.0)
    in_zone = ramp(abs(prior - 0.5), 0.5, 0.495)
    colors_say = in_zone * beyond_margin(_share(votes[1, y, column]), dials[MARGIN])
    alpha = mix(by_depth, by_color, colors_say)
    alpha *= 1.0 - dials[FEATHER] * (1.0 - prior)  # inwards, so that no room shows

    blue, red = real(u[y, x]) - GREY_CHROMA, real(v[y, x]) - GREY_CHROMA
    tint = red - blue + GREY_CHROMA  # skin may be as bright as the wall
    before, change = _share(history[0, y, column]), abs(luma - real(history[1, y, column]))
    change = max(change, TINT_SHARE * abs(tint - real(history[2, y, column])))
    still = ramp(change / dials[NOISE], MOVING_FROM, STILL_WITHIN)
    memory = dials[MEMORY] * in_zone * still
    alpha = mix(alpha, before, memory * ramp(abs(alpha - before), JUMP, 0.0))
    history[0, y, column], history[1, y, column] = byte(255.0 * alpha), votes[2, y, column]
    history[2, y, column] = byte(tint)
    decider[y, x] = byte(255.0 * colors_say)

    speaker = _color(fields, SPEAKER, row, x)
    blue = _unmixed(blue, speaker[1], real(behind[1, y, x]) - GREY_CHROMA, alpha)
    red = _unmixed(red, speaker[2], real(behind[2, y, x]) - GREY_CHROMA, alpha)
    u[y, x], v[y, x] = byte(blue + GREY_CHROMA), byte(red + GREY_CHROMA)


def finish(
    y: int,
    x: int,
    history: Array,
    behind: Array,
    fields: Array,
    dials: Array,
    luma: Array,
    alpha: Array,
    step: float,
) -> None:
    """Give each of the quad's pixels its alpha, and take the room's luma out.

    `luma` and `alpha` come as little-endian words, of two pixels side by side.
    """
    speaker = _field(fields, SPEAKER, _between_cells(y, step, fields.shape[1]), x) + BLACK
    ends = speaker, real(behind[0, y, x]), dials[CONTRAST]
    above, below = max(y - 1, 0), max(min(y + 1, history.shape[1] - 1), 0)
    upper = _pair(luma[2 * y, x], history, y, above, x, ends)
    lower = _pair(luma[2 * y + 1, x], history, y, below, x, ends)
    alpha[2 * y, x], luma[2 * y, x] = upper
    alpha[2 * y + 1, x], luma[2 * y + 1, x] = lower


def settle(y: int, x: int, history: Array, alpha: Array, decider: Array, level: float) -> None:
    """Fill a quad that is far from the outline."""
    history[0, y, x + APRON] = byte(255.0 * level)
    # Unlike any colour, so that nothing is remembered.
    history[1, y, x + APRON] = history[2, y, x + APRON] = 0
    decider[y, x] = 0
    alpha[2 * y, 2 * x] = alpha[2 * y, 2 * x + 1] = byte(255.0 * level)
    alpha[2 * y + 1, 2 * x] = alpha[2 * y + 1, 2 * x + 1] = byte(255.0 * level)


def _between_cells(quad: int, step: float, cells: int) -> Row:
    position = clamp((real(quad) + 0.5) * step - 0.5, 0.0, real(cells - 1))
    first = max(whole(position), 0)
    return first, min(first + 1, max(cells - 1, 0)), position - real(first)


def _field(fields: Array, field: int, row: Row, x: int) -> float:
    return mix(fields[field, row[0], x], fields[field, row[1], x], row[2])


def _color(fields: Array, look: int, row: Row, x: int) -> Color:
    blue, red = _field(fields, look + 1, row, x), _field(fields, look + 2, row, x)
    return _field(fields, look, row, x), blue, red


def _look(fields: Array, look: int, row: Row, x: int) -> Look:
    variance = _field(fields, look + 3, row, x), _field(fields, look + 4, row, x)
    return _color(fields, look, row, x), variance


def _listen(votes: Array, y: int, x: int, luma: float, reach: float) -> tuple[float, float]:
    """The weighted alphas, and the weights, of the four neighbours."""
    a, b = _vote(votes, y + 1, x + APRON, luma, reach), _vote(votes, y - 1, x + APRON, luma, reach)
    c = _vote(votes, y, x + (APRON - 1), luma, reach)
    d = _vote(votes, y, x + (APRON + 1), luma, reach)
    return a[0] + b[0] + c[0] + d[0], a[1] + b[1] + c[1] + d[1]


def _vote(votes: Array, y: int, column: int, luma: float, reach: float) -> tuple[float, float]:
    y = max(min(y, votes.shape[1] - 1), 0)
    difference = real(votes[2, y, column]) - luma
    likeness = reach / (reach + difference * difference)
    weight = _share(votes[1, y, column]) * likeness * likeness
    return weight * _share(votes[0, y, column]), weight


def _share(level: int) -> float:
    return real(level) / 255.0


def _pair(
    word: int, history: Array, row: int, other_row: int, x: int, ends: Three
) -> tuple[int, int]:
    alphas = _nearest_quads(history, 0, row, other_row, x)
    lumas = _nearest_quads(history, 1, row, other_row, x)
    left = _pixel(real(whole(word & 255)), lumas[0], alphas[0], ends)
    right = _pixel(real(whole(word >> 8)), lumas[1], alphas[1], ends)
    return left[0] | right[0] << 8, left[1] | right[1] << 8


def _nearest_quads(
    history: Array, plane: int, row: int, other_row: int, x: int
) -> tuple[Three, Three]:
    """For the left and the right pixel: the quad, and the steps to the two neighbours beside it."""
    own, above = real(history[plane, row, x + APRON]), real(history[plane, other_row, x + APRON])
    left = real(history[plane, row, x + (APRON - 1)])
    right = real(history[plane, row, x + (APRON + 1)])
    left = left if x > 0 else own
    right = right if x + 2 * APRON + 1 < history.shape[2] else own
    return (own, above - own, left - own), (own, above - own, right - own)


def _mean(quads: Three) -> float:
    return quads[0] + NEIGHBOUR * (quads[1] + quads[2])


def _covariance(a: Three, b: Three) -> float:
    return NEIGHBOUR * (a[1] * b[1] + a[2] * b[2] - NEIGHBOUR * (a[1] + a[2]) * (b[1] + b[2]))


def _pixel(luma: float, lumas: Three, alphas: Three, ends: Three) -> tuple[int, int]:
    """Where a quad is mixed, the luma that the quads missed is the alpha that they missed."""
    speaker, room, contrast = ends
    gap, smooth_alpha = speaker - room, _mean(alphas) / 255.0
    mixed = DETAIL_REACH * smooth_alpha * (1.0 - smooth_alpha)
    slope = GUIDE_GAIN / 255.0 * _covariance(alphas, lumas) + mixed * gap * GAP_WEIGHT
    slope /= _covariance(lumas, lumas) + GAP_WEIGHT * gap * gap + DETAIL_FLOOR
    detail = clamp(slope * (luma - _mean(lumas)), -0.5, 0.5)
    alpha = clamp(0.5 + (smooth_alpha + detail - 0.5) * contrast, 0.0, 1.0)
    return byte(255.0 * alpha), byte(_unmixed(luma, speaker, room, alpha))


def _unmixed(level: float, speaker: float, room: float, alpha: float) -> float:
    """The speaker's colour: the local one, corrected by as much of the misfit as is theirs."""
    own = speaker + alpha * (level - mix(room, speaker, alpha))
    return mix(level, own, real(alpha > 0.02))  # a branch here would not vectorise
