"""From quads to pixels: the last detail of alpha, which luma gives."""

from gpu_kernels.backend import Array
from gpu_kernels.fields import SPEAKER, between_cells, color_field
from gpu_kernels.maths import byte, clamp, mix, real, whole
from gpu_kernels.matting import APRON, CONTRAST
from gpu_kernels.planes import BLACK, GREY_CHROMA

NEIGHBOUR = 0.25  # a neighbouring quad's share in a pixel
# Alpha goes with luma as it does in the nearest quads, and for a finer strand as in F and B.
GAP_WEIGHT = 0.025
DETAIL_FLOOR = 80.0  # in levels squared: with less contrast, luma does not sharpen the alpha

Three = tuple[float, float, float]


def finish(
    y: int,
    x: int,
    history: Array,
    behind: Array,
    fields: Array,
    parameters: Array,
    luma: Array,
    u: Array,
    v: Array,
    alpha: Array,
    step: float,
) -> None:
    """Give each of the quad's pixels its alpha, and take the room's colour out.

    `luma` and `alpha` come as little-endian words, of two pixels side by side.
    """
    speaker = color_field(fields, SPEAKER, between_cells(y, step, fields.shape[1]), x)
    cover = real(history[0, y, x + APRON]) / 255.0
    u[y, x] = byte(_unmixed(real(u[y, x]), speaker[1] + GREY_CHROMA, real(behind[1, y, x]), cover))
    v[y, x] = byte(_unmixed(real(v[y, x]), speaker[2] + GREY_CHROMA, real(behind[2, y, x]), cover))
    ends = speaker[0] + BLACK, real(behind[0, y, x]), parameters[CONTRAST]
    above, below = max(y - 1, 0), max(min(y + 1, history.shape[1] - 1), 0)
    upper = _pair(luma[2 * y, x], history, y, above, x, ends)
    lower = _pair(luma[2 * y + 1, x], history, y, below, x, ends)
    alpha[2 * y, x], luma[2 * y, x] = upper
    alpha[2 * y + 1, x], luma[2 * y + 1, x] = lower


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
    mixed = 4.0 * smooth_alpha * (1.0 - smooth_alpha)
    slope = _covariance(alphas, lumas) / 255.0 + mixed * gap * GAP_WEIGHT
    slope /= _covariance(lumas, lumas) + GAP_WEIGHT * gap * gap + DETAIL_FLOOR
    detail = clamp(slope * (luma - _mean(lumas)), -0.5, 0.5)
    alpha = clamp(0.5 + (smooth_alpha + detail - 0.5) * contrast, 0.0, 1.0)
    return byte(255.0 * alpha), byte(_unmixed(luma, speaker, room, alpha))


def _unmixed(level: float, speaker: float, room: float, alpha: float) -> float:
    """The speaker's colour: the local one, corrected by as much of the misfit as is theirs."""
    own = speaker + alpha * (level - mix(room, speaker, alpha))
    return mix(level, own, real(alpha > 0.02))  # a branch here would not vectorise
