"""Which cells may be skin, whoever's it is."""

from gpu_kernels.backend import Array


def skin_hue(color: Array) -> Array:
    """True where Y, U and V planes have the hue that every tone of skin shares."""
    luma, blue, red = color
    is_ruddy = (red > 0.05 * luma + 1) & (red < 0.4 * luma + 8)
    has_hue: Array = is_ruddy & (blue > -1.3 * red) & (blue < -0.2 * red)
    return has_hue
