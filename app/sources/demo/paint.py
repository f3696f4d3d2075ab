"""A small brush for the demo: smooth shapes, soft shadows and a depth for every pixel."""

from collections.abc import Sequence

import cv2
import numpy as np

from gpu_kernels.backend import Array

Points = Sequence[float] | Array  # x, y, x, y... on a sheet of 1280x720

SUBPIXEL_BITS = 4


def curve(*points: float, closed: bool = True) -> Array:
    """Round a polygon by cutting its corners. A point given twice stays a corner."""
    path = np.reshape(points, (-1, 2)).astype(float)
    for _ in range(3):
        here, then = (path, np.roll(path, -1, 0)) if closed else (path[:-1], path[1:])
        cut = np.stack([0.75 * here + 0.25 * then, 0.25 * here + 0.75 * then], 1).reshape(-1, 2)
        path = cut if closed else np.vstack([path[0], cut, path[-1]])
    return path


def oval(x: float, y: float, radius_x: float, radius_y: float, degrees: float = 0) -> Array:
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    points = (radius_x * np.cos(turn) + 1j * radius_y * np.sin(turn)) * 1j ** (degrees / 90)
    return np.column_stack([x + points.real, y + points.imag])


def box(left: float, top: float, right: float, bottom: float) -> Points:
    return left, top, right, top, right, bottom, left, bottom


class Canvas:
    """A part of the sheet, at `scale` pixels to its unit."""

    def __init__(self, left: int, top: int, right: int, bottom: int, scale: float) -> None:
        self.corner, self.scale = np.array([left, top]), scale
        shape = round((bottom - top) * scale), round((right - left) * scale)
        self.color = np.zeros((*shape, 3), np.uint8)
        self.alpha = np.zeros(shape, np.float32)
        self.depth_m = np.zeros(shape, np.float32)

    def fill(self, points: Points, color: str, depth_m: float = 0, width: float = 0) -> None:
        """Add a solid shape, or with a width a line."""
        area, cover = self._cover(points, width, 0)
        self._blend(area, color, cover, self.alpha[area] * (1 - cover))
        self.alpha[area] += cover * (1 - self.alpha[area])
        if depth_m:
            self.depth_m[area][cover > 0.5] = depth_m

    def tint(
        self, points: Points, color: str, opacity: float = 1, blur: float = 0, width: float = 0
    ) -> None:
        """Paint light, shadow or detail on what is already there."""
        area, cover = self._cover(points, width, blur)
        self._blend(area, color, cover * opacity, 1 - cover * opacity)

    def _blend(self, area: tuple[slice, slice], color: str, new: Array, old: Array) -> None:
        paint = np.tile(np.frombuffer(bytes.fromhex(color[1:]), np.uint8), (*new.shape, 1))
        self.color[area] = cv2.blendLinear(paint, self.color[area], new, old)

    def _cover(
        self, points: Points, width: float, blur: float
    ) -> tuple[tuple[slice, slice], Array]:
        path = (np.reshape(points, (-1, 2)) - self.corner) * self.scale
        margin, limit = (width + 3 * blur) * self.scale + 3, np.array(self.alpha.shape[::-1])
        start = np.clip(path.min(0) - margin, 0, limit - 1).astype(int)
        end = np.clip(path.max(0) + margin, start + 1, limit).astype(int)
        # Soft shapes are drawn small and enlarged; sharp ones are drawn large and shrunk.
        zoom = 1 / max(blur * self.scale / 2, 1) if blur else 3
        size = np.maximum(np.round((end - start) * zoom), 1).astype(int)
        mask = np.zeros(size[::-1], np.uint8)
        placed = (path - start) * size / (end - start) - 0.5
        fixed = [np.round(placed * 2**SUBPIXEL_BITS).astype(np.int32)]
        if width:
            thickness = max(round(width * self.scale * zoom), 1)
            cv2.polylines(mask, fixed, False, (255,), thickness, shift=SUBPIXEL_BITS)
        else:
            cv2.fillPoly(mask, fixed, (255,), shift=SUBPIXEL_BITS)
        drawn = cv2.GaussianBlur(mask, (0, 0), blur * self.scale * zoom) if blur else mask
        way = cv2.INTER_LINEAR if blur else cv2.INTER_AREA
        cover = cv2.resize(drawn, (end - start).tolist(), interpolation=way) / np.float32(255)
        return np.s_[start[1] : end[1], start[0] : end[0]], cover
