"""The live picture, on which the speaker is dragged, resized and chosen."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from app.stage.geometry import NOWHERE, WHOLE, Rect
from app.stage.layout import Placement
from app.ui.drawing import Drawing
from app.ui.model import Model
from app.ui.screen import Screen
from app.ui.theme import ACCENT, RED

if TYPE_CHECKING:
    from app.pipeline.inspection import View

HANDLE_PX, GRIP_PX, INSET_PX = 5, 16, 8
NUDGE, ZOOM = 0.02, 1.05
MAGNIFICATION = 3
SNAP = 0.04  # of the height: a speaker dragged sideways keeps standing on the lower edge
NUDGES: dict[int, tuple[float, float]] = {
    Qt.Key.Key_Left: (-NUDGE, 0),
    Qt.Key.Key_Right: (NUDGE, 0),
    Qt.Key.Key_Up: (0, -NUDGE),
    Qt.Key.Key_Down: (0, NUDGE),
}
ZOOMS: dict[int, float] = {
    Qt.Key.Key_Plus: ZOOM,
    Qt.Key.Key_Equal: ZOOM,
    Qt.Key.Key_Minus: 1 / ZOOM,
}
Cursor = Qt.CursorShape


@dataclass
class Drag:
    start: QPointF
    placement: Placement
    anchor: QPointF | None  # of a resize; None for a move
    on_speaker: bool
    begun: bool = False


class Preview(Screen):
    chose = Signal()

    def __init__(self, model: Model, drawing: Drawing) -> None:
        super().__init__()
        self._model, self._drawing = model, drawing
        drawing.changed.connect(self._take_tool)
        self._view: View | None = None
        self._drag: Drag | None = None
        self._hovering = False
        self._area = QRectF()  # a never-show area, while it is dragged
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Preview")
        self.setAccessibleDescription(
            "Arrows turn the page. Shift and an arrow moves the speaker; plus and minus resize."
        )
        # The red frame goes around nothing but what the call sees.
        model.ticked.connect(
            lambda status: self.set_on_air(status.on_air and not (self._view or status.stand_in))
        )

    def set_view(self, view: View | None) -> None:
        self._view = view
        self._take_tool()
        if self.isVisible():
            self._model.session.watch(self.take, view)

    def look_closely(self, frozen: bool, zoomed: bool) -> None:
        self._model.session.freeze(frozen)
        if zoomed == (self.part == WHOLE):
            self.part = _magnified(0.5, 0.2) if zoomed else WHOLE  # where hair usually is

    def showEvent(self, event: QShowEvent) -> None:
        self._model.session.watch(self.take, self._view)
        self._model.set_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        """Minimising counts too."""
        self._model.session.watch(None)
        self._model.set_visible(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self._draws():
            self._drawing.press(self.to_picture(event.position()))
        else:
            point, box = event.position(), self._box()
            foot = QPointF(box.center().x(), box.bottom() + INSET_PX)
            anchor = foot if self._corner_at(point) is not None else None
            self._drag = Drag(point, self._placement(), anchor, bool(anchor) or box.contains(point))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, drag = event.position(), self._drag
        if self._draws():
            self._drawing.glide(self.to_picture(point))
            return
        if drag is None:
            self._hover(point)
            return
        if self._view == "camera":
            self._area = QRectF(drag.start, point).normalized() & QRectF(self.picture_rect)
        drag.begun |= (point - drag.start).manhattanLength() >= QApplication.startDragDistance()
        if not (drag.begun and drag.on_speaker):
            return
        if drag.anchor:
            zoom = QLineF(drag.anchor, point).length() / QLineF(drag.anchor, drag.start).length()
            moved = drag.placement.as_custom(zoom=zoom, about=self.to_picture(drag.anchor))
        else:
            (x, y), (from_x, from_y) = self.to_picture(point), self.to_picture(drag.start)
            down, to_floor = y - from_y, 1 - drag.placement.handle.bottom
            down = to_floor if abs(down - to_floor) < SNAP else down
            moved = drag.placement.as_custom(x - from_x, down)
        self._model.change(**moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self._drawing.release()
        area, self._area = self._area, QRectF()
        if drag and drag.begun and not area.isEmpty():
            (x, y), (right, bottom) = map(self.to_picture, (area.topLeft(), area.bottomRight()))
            drawn = Rect(x, y, right - x, bottom - y).placed_in(self.part)
            self._model.attempt(lambda: self._model.session.draw_area(drawn))
        elif drag and not drag.begun and self.picture_rect.contains(drag.start.toPoint()):
            x, y = drag.placement.to_camera(*self.to_picture(drag.start))
            # Beyond the camera's picture is the room, as its upper corner is.
            self._model.session.choose(*((x, y) if 0 <= x < 1 and 0 <= y < 1 else (0, 0)))
            self.chose.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovering = False
        self._drawing.leave()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._draws() and self._box().contains(event.position()):
            zoom = ZOOM ** (event.angleDelta().y() / 120)
            self._model.change(**self._placement().as_custom(zoom=zoom))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in NUDGES and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            changes = self._placement().as_custom(*NUDGES[event.key()])
        elif event.key() in ZOOMS:
            changes = self._placement().as_custom(zoom=ZOOMS[event.key()])
        else:
            event.ignore()
            return
        if not self._box().isEmpty():
            self._model.change(**changes)

    def is_painted_over(self) -> bool:
        stage = self._model.session.stage
        selecting = not (self._drawing.selection.empty and self._area.isEmpty())
        return self._hovering or selecting or bool(stage and stage.gesture)

    def paint_over(self, painter: QPainter) -> None:
        stage = self._model.session.stage
        if not (part := self._drawing.selection).empty:
            painter.setPen(QPen(QColor(ACCENT), 2))
            corners = self.from_picture(part.x, part.y), self.from_picture(part.right, part.bottom)
            painter.drawRect(QRectF(*corners))
        if not self._area.isEmpty():
            painter.setPen(QPen(QColor(RED), 2))
            painter.drawRect(self._area)
        if self._hovering and not (box := self._box()).isEmpty():
            painter.setPen(QPen(QColor(ACCENT), 1.5))
            painter.drawRect(box)
            painter.setBrush(QColor("white"))
            for corner in _corners(box):
                painter.drawEllipse(corner, HANDLE_PX, HANDLE_PX)
        if not self._view and stage and (gesture := stage.gesture):
            radius = gesture.radius * self.picture_rect.height()
            ring = QRectF(-radius, -radius, 2 * radius, 2 * radius)
            ring.translate(self.from_picture(gesture.x, gesture.y))
            painter.setClipRect(self.picture_rect)
            for color, share in ((QColor(255, 255, 255, 140), 1), (ACCENT, gesture.progress)):
                painter.setPen(QPen(QColor(color), 5, c=Qt.PenCapStyle.RoundCap))
                painter.drawArc(ring, 90 * 16, round(-360 * 16 * share))
            painter.setClipping(False)

    def _draws(self) -> bool:
        return self._drawing.tool is not None and not self._view

    def _take_tool(self) -> None:
        self._hovering, self._drag, self._area = False, None, QRectF()
        aims = self._draws() or self._view == "camera"
        self.setCursor(Cursor.CrossCursor if aims else Cursor.ArrowCursor)

    def _placement(self) -> Placement:
        """A diagnostic view is the camera's picture as it is."""
        stage = self._model.session.stage
        return stage.placement if stage and not self._view else Placement()

    def _box(self) -> QRectF:
        """Around the speaker, with its handles inside the picture."""
        stage = self._model.session.stage
        speaker = stage.speaker_box if stage and not self._view else NOWHERE
        if speaker.empty:
            return QRectF()
        box = QRectF(
            self.from_picture(speaker.x, speaker.y),
            self.from_picture(speaker.right, speaker.bottom),
        )
        return box & QRectF(self.picture_rect).adjusted(INSET_PX, INSET_PX, -INSET_PX, -INSET_PX)

    def _corner_at(self, point: QPointF) -> int | None:
        box = self._box()
        near = (i for i, at in enumerate(_corners(box)) if QLineF(at, point).length() < GRIP_PX)
        return None if box.isEmpty() else next(near, None)

    def _hover(self, point: QPointF) -> None:
        if self._view:
            if self.part != WHOLE and self.picture_rect.contains(point.toPoint()):
                self.part = _magnified(*self.to_picture(point))
            return
        corner, inside = self._corner_at(point), self._box().contains(point)
        self._hovering = inside or corner is not None
        if corner is None:
            self.setCursor(Cursor.OpenHandCursor if inside else Cursor.ArrowCursor)
        else:
            self.setCursor(Cursor.SizeBDiagCursor if corner else Cursor.SizeFDiagCursor)


def _magnified(x: float, y: float) -> Rect:
    """The part that leaves this point where it is, so that a click still means the same place."""
    side = 1 / MAGNIFICATION
    return Rect(x * (1 - side), y * (1 - side), side, side)


def _corners(box: QRectF) -> tuple[QPointF, QPointF]:
    """A speaker stands on the lower edge, and grows upwards."""
    return box.topLeft(), box.topRight()
