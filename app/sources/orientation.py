"""Crops a frame and turns it upright, with its depth and its lens."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from app.stage.geometry import WHOLE, Rect, Size
from gpu_kernels.backend import Array
from segmentation.frame import DepthCamera, Frame, Lens

TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
QUARTER_TURN = np.array([[0, -1], [1, 0]])  # of (right, down), clockwise


@dataclass(frozen=True)
class TurnedFrame(Frame):
    """Its imagers have turned too, and with them the side on which depth has its shadows."""

    turned_imagers_m: tuple[float, float] = (0.0, 0.0)

    @property
    def imagers_m(self) -> tuple[float, float]:
        return self.turned_imagers_m


@dataclass(frozen=True)
class Orientation:
    """From the source's picture to the upright one: crop, turn clockwise, flip left and right."""

    degrees: int = 0
    flip: bool = False
    crop: Rect = WHOLE

    def size(self, size: Size) -> Size:
        """Before any crop."""
        return size[::-1] if self.degrees % 180 else size

    def frame(self, frame: Frame) -> Frame:
        if self == Orientation():
            return frame
        color, depth, camera = self._picture(frame.color), frame.depth, frame.depth_camera
        if depth is not None and camera is None:
            depth = self._picture(depth)
        # Views are matched along rows and from the left one, so only some turns keep a pair.
        sideways, right = self._matrix[0, 0], None
        if frame.right is not None and sideways > 0:
            right = self._picture(frame.right)
        elif frame.right is not None and sideways < 0 and depth is None:
            color, right = self._picture(frame.right), color
        first, second = sorted(float(sideways * side_m) for side_m in frame.imagers_m)
        return TurnedFrame(
            color,
            frame.time_s,
            self._lens(frame),
            depth,
            frame.depth_unit_m,
            camera and self._depth_camera(camera),
            right,
            0.0 if right is None else frame.baseline_m,
            frame.imagers_m if depth is None and right is not None else (first, second),
        )

    def upright(self, area: Rect) -> Rect:
        """What is left of an area of the source's picture."""
        return _turned(area.relative_to(self.crop), self._matrix).within(WHOLE)

    def in_source(self, area: Rect) -> Rect:
        return _turned(area, self._matrix.T).placed_in(self.crop)

    def with_bars(self, plane: Array, size: Size) -> Array:
        """An upright plane, with zeros where a source of this size was cropped."""
        whole = np.zeros(self.size(size)[::-1], plane.dtype)
        part = _part(whole, _turned(self.crop, self._matrix))
        part[:] = plane[: part.shape[0], : part.shape[1]]
        return whole

    @property
    def _matrix(self) -> Array:
        turn = np.linalg.matrix_power(QUARTER_TURN, self.degrees // 90)
        matrix: Array = np.diag([-1 if self.flip else 1, 1]) @ turn
        return matrix

    def _picture(self, picture: Array) -> Array:
        picture = _part(picture, self.crop)
        if self.degrees:
            picture = cv2.rotate(picture, TURNS[self.degrees])
        return cv2.flip(picture, 1) if self.flip else np.ascontiguousarray(picture)

    def _lens(self, frame: Frame) -> Lens:
        lens, matrix = frame.lens, self._matrix
        middle = np.multiply(self.crop.centre, frame.size) - 0.5
        size = abs(matrix) @ np.multiply(self.crop[2:], frame.size)
        centre = matrix @ ((lens.cx, lens.cy) - middle) + (size - 1) / 2
        return Lens(*(abs(matrix) @ (lens.fx, lens.fy)).tolist(), *centre.tolist())

    def _depth_camera(self, camera: DepthCamera) -> DepthCamera:
        """Raw depth stays as it is. The colour camera turns, as seen from the depth camera."""
        turn = np.eye(3)
        turn[:2, :2] = self._matrix
        k1, k2, p1, p2, k3 = camera.color_distortion
        p2, p1 = (self._matrix @ (p2, p1)).tolist()  # the tangential terms are a vector
        return replace(
            camera,
            rotation=tuple((turn @ np.reshape(camera.rotation, (3, 3))).ravel().tolist()),
            translation_m=tuple((turn @ camera.translation_m).tolist()),
            color_distortion=(k1, k2, p1, p2, k3),
        )


def _turned(area: Rect, matrix: Array) -> Rect:
    centre = matrix @ np.subtract(area.centre, 0.5) + 0.5
    return Rect.around(*centre.tolist(), *(abs(matrix) @ area[2:]).tolist())


def _part(picture: Array, area: Rect) -> Array:
    rows, columns = picture.shape[:2]
    top, left = round(area.y * rows), round(area.x * columns)
    return picture[top : round(area.bottom * rows), left : round(area.right * columns)]
