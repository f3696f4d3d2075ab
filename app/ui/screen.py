"""Shows the session's pictures at the least cost: only what has changed is scaled and drawn."""

from math import ceil
from time import monotonic

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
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
from app.stage.geometry import WHOLE, Rect
from app.ui.enlarger import Enlarger, shown_size
from app.ui.theme import RED
from gpu_kernels.backend import Array

RIM_PX, CORNER_PX = 4, 7  # the rim turns red on air
SHORTEST_GAP_S = 1 / 45  # a 60 fps camera is previewed at 30


class Screen(QWidget):
    _arrived = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(328, 188)
        self.picture_rect = QRect()
        self.part: Rect = WHOLE  # of a view, which fills the screen
        self._on_air = self._painted_over = False
        self._room = 16, 9  # in device pixels
        self._bgra: Array = np.full((18, 32, 4), (36, 30, 27, 255), np.uint8)
        self._taken: tuple[object, tuple[int, int]] = None, self._room
        self._taken_s, self._enlarger = 0.0, Enlarger()
        self._rim = QPainterPath()  # it also rounds the picture's corners
        self._arrived.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def take(self, picture: Picture | Array) -> None:
        """Runs on one of the session's threads, once the call has its picture."""
        now, room = monotonic(), self._room
        repeat = picture is self._taken[0] and room == self._taken[1]
        if repeat or now - self._taken_s < SHORTEST_GAP_S:
            return
        self._taken, self._taken_s, before = (picture, room), now, self._bgra
        if isinstance(picture, Picture):
            changed, self._bgra = self._enlarger.update(picture, room), self._enlarger.bgra
        else:
            (rows, columns), part = picture.shape[:2], self.part
            shown = picture[int(part.y * rows) :, int(part.x * columns) :]
            shown = shown[: ceil(part.height * rows), : ceil(part.width * columns)]
            scaled = cv2.resize(shown, shown_size((columns, rows), room))
            changed, self._bgra = None, cv2.cvtColor(scaled, cv2.COLOR_RGB2BGRA)
        self._arrived.emit(QRect(*changed or (0, 0, 0, 0)) if self._bgra is before else None)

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

    def is_painted_over(self) -> bool:
        return False

    def paint_over(self, painter: QPainter) -> None:
        """For what lies on the picture."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        bgra, rect, canvas = self._bgra, self.picture_rect, QGuiApplication.palette().window()
        image = QImage(bgra.data, bgra.shape[1], bgra.shape[0], QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(self) as painter:
            if not rect.contains(event.rect()):
                painter.fillRect(event.rect(), canvas)
            if abs(image.deviceIndependentSize().width() - rect.width()) < 2:
                painter.drawImage(rect.topLeft(), image)
            else:  # made before the last resize
                painter.drawImage(rect, image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_over(painter)
            painter.fillPath(self._rim, QColor(RED) if self._on_air else canvas)

    def _show(self, changed: QRect | None) -> None:
        """`changed` is in the picture's own pixels. None stands for all of it."""
        ratio, inner = self.devicePixelRatioF(), self.size().toTuple()
        width, height = (int((side - 2 * RIM_PX) * ratio) for side in inner)
        self._room = width, height
        shape = self._bgra.shape[1::-1]
        width, height = (int(side / ratio) for side in shown_size(shape, self._room))
        rect = QRect((self.width() - width) // 2, (self.height() - height) // 2, width, height)
        was_painted_over, self._painted_over = self._painted_over, self.is_painted_over()
        if rect != self.picture_rect:
            self.picture_rect, self._rim = rect, _rim_around(rect)
            self.update()
        elif changed is None or was_painted_over or self._painted_over:
            self.update(rect)
        elif not changed.isEmpty():
            part = QRectF(changed.topLeft().toPointF() / ratio, changed.size().toSizeF() / ratio)
            self.update(part.toAlignedRect().translated(rect.topLeft()) & rect)


def _rim_around(rect: QRect) -> QPainterPath:
    rim = QPainterPath()
    for out in (-1, RIM_PX):  # the overlap hides rounding at fractional scales
        rim.addRoundedRect(rect.adjusted(-out, -out, out, out), CORNER_PX + out, CORNER_PX + out)
    return rim
