"""Shows the session's pictures at the least cost: scaled as I420, then copied pixel for pixel."""

from time import monotonic

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from app.picture import Picture
from app.stage.geometry import fitted
from app.ui.theme import RED
from gpu_kernels.backend import Array
from gpu_kernels.planes import planes_of

RIM_PX, CORNER_PX = 4, 7  # the rim turns red on air
SHORTEST_GAP_S = 1 / 45  # a 60 fps camera is previewed at 30


class Screen(QWidget):
    _arrived = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(400, 225)
        self.picture_rect = QRect()
        self._on_air = False
        self._room = 16, 9  # in device pixels
        self._bgra: Array = np.full((18, 32, 4), (36, 30, 27, 255), np.uint8)
        self._taken: tuple[object, tuple[int, int]] = None, self._room
        self._taken_s = 0.0
        self._arrived.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def take(self, picture: Picture | Array) -> None:
        """Runs on one of the session's threads, once the call has its picture."""
        now, room = monotonic(), self._room
        repeat = picture is self._taken[0] and room == self._taken[1]
        if repeat or now - self._taken_s < SHORTEST_GAP_S:
            return
        self._taken, self._taken_s, self._bgra = (picture, room), now, _scaled(picture, room)
        self._arrived.emit()

    def set_on_air(self, on_air: bool) -> None:
        if on_air != self._on_air:
            self._on_air = on_air
            self.update()

    def to_picture(self, point: QPointF) -> tuple[float, float]:
        rect = self.picture_rect
        return (point.x() - rect.x()) / rect.width(), (point.y() - rect.y()) / rect.height()

    def from_picture(self, x: float, y: float) -> QPointF:
        rect = self.picture_rect
        return QPointF(rect.x() + x * rect.width(), rect.y() + y * rect.height())

    def paint_over(self, painter: QPainter) -> None:
        """For what lies on the picture."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def paintEvent(self, event: QPaintEvent) -> None:
        bgra, rect, canvas = self._bgra, self.picture_rect, QGuiApplication.palette().window()
        image = QImage(bgra.data, bgra.shape[1], bgra.shape[0], QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        rim = QPainterPath()  # it also rounds the picture's corners
        for out in (-1, RIM_PX):  # the overlap hides rounding at fractional scales
            rim.addRoundedRect(
                rect.adjusted(-out, -out, out, out), CORNER_PX + out, CORNER_PX + out
            )
        with QPainter(self) as painter:
            if event.rect() != rect:
                painter.fillRect(event.rect(), canvas)
            if abs(image.deviceIndependentSize().width() - rect.width()) < 2:
                painter.drawImage(rect.topLeft(), image)
            else:  # made before the last resize
                painter.drawImage(rect, image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_over(painter)
            painter.fillPath(rim, QColor(RED) if self._on_air else canvas)

    def _show(self) -> None:
        ratio, inner = self.devicePixelRatioF(), self.size().toTuple()
        width, height = (int((side - 2 * RIM_PX) * ratio) for side in inner)
        self._room = width, height
        width, height = (int(side / ratio) for side in fitted(self._bgra.shape[1::-1], self._room))
        rect = QRect((self.width() - width) // 2, (self.height() - height) // 2, width, height)
        self.update(rect if rect == self.picture_rect else self.rect())
        self.picture_rect = rect


def _scaled(picture: Picture | Array, room: tuple[int, int]) -> Array:
    if not isinstance(picture, Picture):
        size = fitted(picture.shape[1::-1], room)
        return cv2.cvtColor(cv2.resize(picture, size), cv2.COLOR_RGB2BGRA)
    width, height = fitted(picture.size, room)
    i420 = np.empty((height * 3 // 2, width), np.uint8)
    for plane, target in zip(planes_of(picture.i420), planes_of(i420), strict=True):
        cv2.resize(plane, target.shape[::-1], target)
    return cv2.cvtColor(i420, cv2.COLOR_YUV2BGRA_I420)
