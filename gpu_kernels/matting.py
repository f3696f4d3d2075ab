"""The outline at half resolution: one call is one quad of the uncertainty zone.

Each quad has a prior, from the network and depth, and an alpha by colour, from the local F and B.
A perceptron says how sure colour is, and colour decides where that is beyond the margin. What
passes from one kernel to the next is in bytes: the tiles lie scattered, and fetching them costs
more than the arithmetic.
"""

from gpu_kernels.backend import TILE_COLUMNS, Array
from gpu_kernels.colors import explain, room_model, speaker_model, squash
from gpu_kernels.fields import (
    COARSE,
    DETAILED,
    GAIN,
    ROOM,
    SPEAKER,
    TRUST,
    WISPS,
    ZONE,
    Row,
    between_cells,
    field,
    gaussian_field,
)
from gpu_kernels.maths import bilinear, byte, clamp, mix, ramp, real
from gpu_kernels.perceptron import Vector, perceive
from gpu_kernels.planes import BLACK, GREY_CHROMA, quad_color
from gpu_kernels.plate import plate_color, plate_sight

# The parameters. The margin comes as a threshold on the perceptron's first output, and as how far
# its second may correct colour's alpha.
THRESHOLD, CORRECTION, CONTRAST, FEATHER, NOISE, MEMORY = range(6)
# The place of the quads in the network's picture, and the gain of that picture.
TOP, LEFT, DOWN, ACROSS, BRIGHTENED = range(5)
# The planes of evidence: the prior, what `explain` returns, the plate's trust, and luma.
PRIOR, SHARE, APART, FROM_MIX, FROM_SPEAKER, FROM_ROOM, PLATE, LUMA = range(8)
PLANES = 8
# Planes that are read around a quad have a tile more on each side, so that no column is negative.
APRON = TILE_COLUMNS

ZONE_FADE = 12.0  # at its borders, the zone holds alpha to what lies beyond them
LIKE_LEVELS = 6.0  # times the noise: neighbours count as far as their luma is this close
STILL_WITHIN, MOVING_FROM = 0.8, 4.0  # times the noise
TINT_SHARE = 0.7  # how much a change of tint counts, beside one of luma


def read_detail(
    y: int, x: int, luma: Array, u: Array, v: Array, guide: Array, place: Array, detail: Array
) -> None:
    """The network's own alpha: its guided filter, applied to this quad."""
    row, column = place[TOP] + real(y) * place[DOWN], place[LEFT] + real(x) * place[ACROSS]
    color = quad_color(luma, u, v, y, x)
    grey = min(place[BRIGHTENED] * (1.164 * color[0] + 0.542 * color[1] + 0.261 * color[2]), 255.0)
    slope, offset = bilinear(guide[0], row, column), bilinear(guide[1], row, column)
    detail[y, x] = byte(slope * grey + 255.0 * offset)


def weigh_colors(
    y: int,
    x: int,
    luma: Array,
    u: Array,
    v: Array,
    plate: Array,
    detail: Array,
    fields: Array,
    parameters: Array,
    evidence: Array,
    behind: Array,
    step: float,
) -> None:
    """Fill `evidence`, and `behind` with the room's colour."""
    row, column, noise = between_cells(y, step, fields.shape[1]), x + APRON, parameters[NOISE]
    trust = plate_sight(plate, y, x) * field(fields, TRUST, row, x)
    local, gain = gaussian_field(fields, ROOM, row, x), field(fields, GAIN, row, x)
    room = room_model(local, plate_color(plate, y, x), gain, trust, noise)
    speaker = speaker_model(gaussian_field(fields, SPEAKER, row, x), noise)
    explained = explain(quad_color(luma, u, v, y, x), speaker, room)

    coarse = 255.0 * field(fields, COARSE, row, x)
    prior = mix(coarse, real(detail[y, x]), field(fields, DETAILED, row, x))
    evidence[PRIOR, y, column], evidence[PLATE, y, column] = byte(prior), byte(255.0 * trust)
    for n in range(5):
        evidence[SHARE + n, y, column] = byte(255.0 * explained[n])
    evidence[LUMA, y, column] = luma[y, x]
    behind[0, y, x], behind[1, y, x] = byte(room[0][0] + BLACK), byte(room[0][1] + GREY_CHROMA)
    behind[2, y, x] = byte(room[0][2] + GREY_CHROMA)


def features(evidence: Array, fields: Array, row: Row, y: int, x: int, noise: float) -> Vector:
    """What the perceptron sees. The first two are the prior and colour's alpha."""
    column = x + APRON
    luma, reach = real(evidence[LUMA, y, column]), LIKE_LEVELS * noise
    a = _neighbour(evidence, y - 1, column, luma, reach)
    b = _neighbour(evidence, y + 1, column, luma, reach)
    c = _neighbour(evidence, y, x + (APRON - 1), luma, reach)
    d = _neighbour(evidence, y, x + (APRON + 1), luma, reach)
    share = _share(evidence[SHARE, y, column])
    return (
        _share(evidence[PRIOR, y, column]),
        share,
        (share + a[1] + b[1] + c[1] + d[1]) / (1.0 + a[0] + b[0] + c[0] + d[0]),
        _share(evidence[APART, y, column]),
        _share(evidence[FROM_MIX, y, column]),
        _share(evidence[FROM_SPEAKER, y, column]),
        _share(evidence[FROM_ROOM, y, column]),
        _share(evidence[PLATE, y, column]),
        field(fields, COARSE, row, x),
        field(fields, ZONE, row, x),
        field(fields, WISPS, row, x),
        field(fields, DETAILED, row, x),
    )


def decide(
    y: int,
    x: int,
    evidence: Array,
    fields: Array,
    weights: Array,
    parameters: Array,
    u: Array,
    v: Array,
    history: Array,
    decider: Array,
    step: float,
) -> None:
    """Apply the confidence margin, and steady the result. `history` holds alpha, luma and tint."""
    row, column = between_cells(y, step, fields.shape[1]), x + APRON
    seen = features(evidence, fields, row, y, x, parameters[NOISE])
    sureness, correction = perceive(weights, seen)
    by_color = clamp(seen[1] + parameters[CORRECTION] * squash(correction), 0.0, 1.0)
    colors_say = clamp(0.5 + sureness - parameters[THRESHOLD], 0.0, 1.0)
    zone = field(fields, ZONE, row, x)
    alpha = mix(seen[0], by_color, colors_say)
    alpha *= 1.0 - parameters[FEATHER] * (1.0 - zone)  # inwards, so that no room shows

    luma, blue, red = real(evidence[LUMA, y, column]), real(u[y, x]), real(v[y, x])
    tint = red - blue + GREY_CHROMA  # skin may be as bright as the wall
    before, change = _share(history[0, y, column]), abs(luma - real(history[1, y, column]))
    change = max(change, TINT_SHARE * abs(tint - real(history[2, y, column])))
    still = ramp(change / parameters[NOISE], MOVING_FROM, STILL_WITHIN)
    alpha = mix(alpha, before, parameters[MEMORY] * still * (1.0 - 0.5 * abs(alpha - before)))
    alpha = clamp(alpha, 1.0 - ZONE_FADE * (1.0 - zone), ZONE_FADE * zone)
    history[0, y, column], history[1, y, column] = byte(255.0 * alpha), evidence[LUMA, y, column]
    history[2, y, column], decider[y, x] = byte(tint), byte(255.0 * colors_say)


def settle(
    y: int, x: int, evidence: Array, history: Array, alpha: Array, decider: Array, level: int
) -> None:
    """Fill a quad that is far from the outline."""
    history[0, y, x + APRON], decider[y, x] = level, 0
    # Unlike any colour, so that it is not remembered.
    history[1, y, x + APRON] = history[2, y, x + APRON] = 0
    evidence[SHARE, y, x + APRON] = level
    alpha[2 * y, 2 * x] = alpha[2 * y, 2 * x + 1] = level
    alpha[2 * y + 1, 2 * x] = alpha[2 * y + 1, 2 * x + 1] = level


def _share(level: int) -> float:
    return real(level) / 255.0


def _neighbour(
    evidence: Array, y: int, column: int, luma: float, reach: float
) -> tuple[float, float]:
    """How alike it is, and its alpha by colour times that."""
    y = max(min(y, evidence.shape[1] - 1), 0)
    apart = real(evidence[LUMA, y, column]) - luma
    weight = reach * reach / (reach * reach + apart * apart)
    return weight, weight * _share(evidence[SHARE, y, column])
