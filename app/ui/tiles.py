"""A list of small pictures with captions, for backgrounds and for pages."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QGuiApplication,
    QIcon,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.ui.theme import ACCENT
from app.ui.widgets import describe

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
CHOSEN = Role.UserRole + 1
GAP_PX, CAPTION_PX, CORNER_PX = 4, 19, 6


class Tiles(QListView):
    def __init__(self, name: str, tip: str, picture: QSize) -> None:
        super().__init__(uniformItemSizes=True)
        self.setMouseTracking(True)
        self.cell = picture + QSize(2 * GAP_PX, 2 * GAP_PX + CAPTION_PX)
        self.setFlow(self.Flow.LeftToRight)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Painter(self))
        describe(self, name, tip)


class _Painter(QStyledItemDelegate):
    def __init__(self, tiles: Tiles) -> None:
        super().__init__(tiles)
        self._tiles = tiles

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._tiles.cell

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = QRect(option.rect.topLeft(), self._tiles.cell)
        palette, chosen = QGuiApplication.palette(), index.data(CHOSEN)
        frame = QRectF(cell.adjusted(GAP_PX, GAP_PX, -GAP_PX, -GAP_PX - CAPTION_PX))
        outline = QPainterPath()
        outline.addRoundedRect(frame, CORNER_PX, CORNER_PX)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(outline, self._fill(index.data(Role.DecorationRole), frame))
        if isinstance(symbol := index.data(Role.DecorationRole), QIcon):
            symbol.paint(painter, QRect(-11, -11, 22, 22).translated(frame.center().toPoint()))
        painter.strokePath(outline, QPen(QColor(128, 128, 128, 60), 1))
        focused = bool(option.state & QStyle.StateFlag.State_HasFocus)
        if chosen or focused or option.state & QStyle.StateFlag.State_MouseOver:
            plain = palette.text() if focused else palette.placeholderText()
            painter.setPen(QPen(QColor(ACCENT) if chosen and not focused else plain.color(), 2))
            painter.drawRoundedRect(frame.adjusted(-3, -3, 3, 3), CORNER_PX + 3, CORNER_PX + 3)
        font = painter.font()
        font.setPixelSize(12)
        painter.setFont(font)
        painter.setPen((palette.text() if chosen else palette.placeholderText()).color())
        caption = QRectF(frame.x(), frame.bottom() + GAP_PX, frame.width(), CAPTION_PX - 2)
        elide = Qt.TextElideMode.ElideRight
        text = painter.fontMetrics().elidedText(index.data(), elide, int(caption.width()))
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()

    def _fill(self, picture: object, frame: QRectF) -> QBrush:
        """The picture, letterboxed, as a brush: a clip's corners would be jagged."""
        plain, ratio = QGuiApplication.palette().button(), self._tiles.devicePixelRatioF()
        if not isinstance(picture, QImage):
            return plain
        sheet = QImage((frame.size() * ratio).toSize(), QImage.Format.Format_RGB32)
        sheet.fill(plain.color())
        fit, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        scaled = picture.scaled(sheet.size(), fit, smooth)
        with QPainter(sheet) as painter:
            painter.drawImage(sheet.rect().center() - scaled.rect().center(), scaled)
        brush = QBrush(sheet)
        brush.setTransform(QTransform(1 / ratio, 0, 0, 1 / ratio, frame.x(), frame.y()))
        return brush
