"""The built-in backgrounds, drawn at whatever size is asked for.

A drawing takes x and y, in picture heights from the centre, and returns RGB from 0 to 255.
All are soft, like a set behind a lens that is focused on the speaker.
"""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Field = NDArray[Any]
DRAWN_ROWS = 360  # nothing in them is finer


def draw(name: str, size: tuple[int, int]) -> Field:
    """RGB, uint8."""
    rows = min(size[1], DRAWN_ROWS)
    half_width = min(size[0] / size[1], 4) / 2
    x = np.linspace(-half_width, half_width, max(round(2 * half_width * rows), 2), dtype=np.float32)
    y = np.linspace(-0.5, 0.5, rows, dtype=np.float32)
    x, y = np.broadcast_arrays(x[None, :, None], y[:, None, None])
    small = DRAWINGS[name](x, y).astype(np.float32)
    drawn: Field = cv2.resize(small, size, interpolation=cv2.INTER_CUBIC)
    # A level of noise hides the steps of a slow gradient.
    drawn += np.random.default_rng(0).random((size[1], size[0], 1), np.float32)
    return np.clip(drawn, 0, 255, drawn).astype(np.uint8)


def studio(x: Field, y: Field) -> Field:
    wall = _over("141c2e", "1d2b45", _step(y, 0, 1))
    wall = _over(wall, "41648f", 0.85 * _glow(x + 0.05, y - 0.02, 0.62))
    wall = _over(wall, "c98a5e", 0.45 * _glow(x - 0.95, y - 0.55, 0.5))
    return _over(wall, "2f8f9d", 0.35 * _glow(x + 0.95, y - 0.5, 0.5))


def daylight(x: Field, y: Field) -> Field:
    """Sun through a window, on a plaster wall."""
    wall = _over("cfc6ba", "e6dfd4", _glow(x + 0.2, y + 0.1, 0.9))
    across, down = x + 0.52, y + 0.08 - 0.28 * (x + 0.52)
    panes = _band(abs(across), 0.014, 0.24, 0.035) * _band(abs(down), 0.012, 0.3, 0.035)
    return _over(wall, "fff6e3", 0.8 * panes)


def slats(x: Field, y: Field) -> Field:
    """A wall of oak slats under two lamps."""
    shades = np.random.default_rng(3).random(64, np.float32)
    wood = _over("8a5f3c", "a87a4f", shades[np.floor(x * 15).astype(int) % 64])
    wall = _over("2a1c13", wood, 0.25 + 0.75 * _band(x * 15 % 1, 0.14, 0.86, 0.3))
    lamps = _glow((abs(x) - 0.55) * 1.5, y + 0.5, 0.65)
    return _over(_over("17100b", wall, 0.5 + 0.5 * lamps), "ffd9a0", 0.3 * lamps**2)


def hills(x: Field, y: Field) -> Field:
    land = _over("9dbbd8", "fbe3c8", _step(y, -0.2, 0.7))
    land = _over(land, "fff4dc", _glow(x - 0.5, y + 0.02, 0.22))
    for i, color in enumerate(("b3b9cc", "8c9db8", "647f9f", "41607f", "28455e")):
        ridge = (
            0.02 + 0.095 * i + 0.04 * np.sin(3.1 * x + 2.3 * i) + 0.014 * np.sin(8.3 * x + 4 * i)
        )
        misty = _over(color, "e9dcd2", 0.22 * _step(y - ridge, 0.1, 0.2))
        land = _over(land, misty, _step(y - ridge, 0, 0.012))
    return land


def bokeh(x: Field, y: Field) -> Field:
    """City lights, far out of focus."""
    night = _over("0e1426", "33243d", _step(y, 0.15, 0.9))
    random = np.random.default_rng(5)
    for color in ("ffb45e", "ff8a66", "ffd9a0", "6fb7ff") * 9:
        across, down = random.uniform(-1, 1), random.normal(0.08, 0.2)
        radius, strength = random.uniform(0.035, 0.085), random.uniform(0.08, 0.3)
        night += strength * _rgb(color) * _step(np.hypot(x - across, y - down), radius, -0.02)
    return night


def dusk(x: Field, y: Field) -> Field:
    sky = _over("2b2a66", "7a4b94", _step(y + 0.3 * x, -0.05, 1.1))
    sky = _over(sky, "f08f7a", 0.85 * _glow(x - 0.75, y - 0.6, 0.6))
    return _over(sky, "3b82c4", 0.5 * _glow(x + 0.9, y - 0.35, 0.55))


DRAWINGS: dict[str, Callable[[Field, Field], Field]] = {
    drawing.__name__: drawing for drawing in (studio, daylight, slats, hills, bokeh, dusk)
}


def _rgb(color: str | Field) -> Field:
    return np.array(list(bytes.fromhex(color)), np.float32) if isinstance(color, str) else color


def _over(under: str | Field, over: str | Field, share: Field) -> Field:
    mixed: Field = _rgb(under) + (_rgb(over) - _rgb(under)) * share
    return mixed


def _step(value: Field, middle: float, width: float) -> Field:
    """Rises smoothly from 0 to 1 around `middle`; a negative width makes it fall."""
    share = np.clip((value - middle) / width + 0.5, 0, 1)
    smooth: Field = share * share * (3 - 2 * share)
    return smooth


def _band(value: Field, start: float, end: float, softness: float) -> Field:
    band: Field = _step(value, start, softness) * _step(value, end, -softness)
    return band


def _glow(x: Field, y: Field, radius: float) -> Field:
    glow: Field = np.exp(-(x * x + y * y) / radius**2)
    return glow
