"""Draws text and SVG. Qt shapes any script, and finds a font for each letter."""

import sys

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from app.stage.geometry import Size
from gpu_kernels.backend import Array

PLATE, CARD = QColor(18, 20, 26, 215), QColor(32, 36, 48)
BRIGHT, QUIET = QColor(255, 255, 255), QColor(205, 210, 222)
TITLE_SCALE = 0.72
CENTRED = Qt.AlignmentFlag.AlignCenter.value

# Linux may have no display, and only the other systems' own plug-ins know their fonts.
application = QGuiApplication(
    ["downstage", *["-platform", "offscreen"] * (sys.platform == "linux")]
)


def tag(name: str, title: str, letter_px: float, widest_px: float) -> Array:
    """One or two lines on a plate. The letters shrink until the longer line fits."""
    styles = (name, 1.0, True, BRIGHT), (title, TITLE_SCALE, False, QUIET)
    for size_px in range(max(round(letter_px), 1), 0, -1):
        lines = [(text, _font(scale * size_px, bold), ink) for text, scale, bold, ink in styles]
        lines = [line for line in lines if line[0]]
        width = max(QFontMetricsF(font).horizontalAdvance(text) for text, font, _ in lines)
        if (width := width + 1.3 * size_px) <= widest_px:
            break
    heights = [1.3 * font.pixelSize() for _, font, _ in lines]
    image = _blank(QSize(round(width), round(sum(heights) + 0.6 * size_px)))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(PLATE)
        painter.drawRoundedRect(image.rect(), 0.3 * size_px, 0.3 * size_px)
        top = 0.3 * size_px
        for (text, font, ink), height in zip(lines, heights, strict=True):
            painter.setPen(ink)
            _write(painter, QRectF(0, top, width, height), text, font, Qt.TextFlag.TextDontClip)
            top += height
    return _rgba(image)


def card(text: str, size: Size) -> Array:
    """The words in the middle, wrapped, and as large as fits."""
    image, wrap = _blank(QSize(*size)), Qt.TextFlag.TextWordWrap
    image.fill(CARD)
    room = QRectF(0.1 * size[0], 0.1 * size[1], 0.8 * size[0], 0.8 * size[1])
    for size_px in range(max(min(size) // 9, 1), 0, -1):
        font = _font(size_px, bold=True)
        if room.contains(QFontMetricsF(font).boundingRect(room, CENTRED | wrap.value, text)):
            break
    with QPainter(image) as painter:
        painter.setPen(BRIGHT)
        _write(painter, room, text, font, wrap)
    return _rgba(image)


def svg(path: str, room: Size) -> Array:
    renderer = QSvgRenderer(path)
    if not renderer.isValid() or renderer.defaultSize().isEmpty():
        raise ValueError(path)
    size = renderer.defaultSize().scaled(*room, Qt.AspectRatioMode.KeepAspectRatio)
    image = _blank(size)
    with QPainter(image) as painter:
        renderer.render(painter)
    return _rgba(image)


def _font(size_px: float, bold: bool) -> QFont:
    font = QFont(application.font())
    font.setPixelSize(max(round(size_px), 1))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font


def _write(painter: QPainter, box: QRectF, text: str, font: QFont, flag: Qt.TextFlag) -> None:
    painter.setFont(font)
    painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)  # by its first letter
    painter.drawText(box, CENTRED | flag.value, text)


def _blank(size: QSize) -> QImage:
    image = QImage(size.expandedTo(QSize(1, 1)), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    return image


def _rgba(image: QImage) -> Array:
    straight = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(straight.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
