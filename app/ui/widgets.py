"""Small pieces that every part of the window is made of."""

from collections.abc import Callable
from html import escape
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from app.ui.theme import icon
from gpu_kernels.backend import Array

STRETCH = None
Item = QWidget | QLayout | None


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Plain text, whatever a file's name holds."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(style)
    return widget


def minutes(seconds: float) -> str:
    hours, rest = divmod(int(seconds), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


def tooltip(text: str) -> str:
    return f"<qt>{escape(text)}</qt>"


def describe(widget: QWidget, name: str, tip: str = "", keys: str = "") -> None:
    """Give a control its accessible name and tooltip.

    Only Tab gives it the focus, so that after a click the arrow keys still turn the page.
    """
    shortcut = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(f"{tip or name} ({shortcut})" if keys else tip or name))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)


def button(
    text: str, act: Callable[[], object], picture: str = "", tip: str = "", keys: str = ""
) -> QPushButton:
    widget = QPushButton(icon(picture), f" {text}") if picture else QPushButton(text)
    widget.setIconSize(QSize(18, 18))
    _wire(widget, act, keys)
    describe(widget, text.rstrip("…"), tip, keys)
    return widget


def tool(name: str, act: Callable[[], object], picture: str, keys: str = "") -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(picture))
    widget.setIconSize(QSize(18, 18))
    _wire(widget, act, keys)
    describe(widget, name, keys=keys)
    return widget


def row(*items: Item, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def holding(layout: QLayout, style: str = "", margins: tuple[int, ...] = (0, 0, 0, 0)) -> QWidget:
    widget = QWidget()
    widget.setObjectName(style)
    widget.setLayout(layout)
    layout.setContentsMargins(*margins)
    return widget


def restyle(widget: QWidget, state: str, value: bool) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(state) != value:
        widget.setProperty(state, value)
        widget.style().polish(widget)
        widget.update()


def image_of(rgb: Array) -> QImage:
    rgb = np.ascontiguousarray(rgb)
    rows, columns = rgb.shape[:2]
    return QImage(rgb.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()


def ask_for_path(
    parent: QWidget, title: str, suffixes: tuple[str, ...], then: Callable[[Path], object]
) -> None:
    """A file with one of the suffixes or, if there are none, a folder."""
    dialog = QFileDialog(parent.window(), title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(dialog.FileMode.ExistingFile if suffixes else dialog.FileMode.Directory)
    if suffixes:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
        dialog.setNameFilters([f"Supported files ({patterns})", "All files (*)"])
        dialog.setOption(dialog.Option.HideNameFilterDetails)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    dialog.open()


def _wire(widget: QAbstractButton, act: Callable[[], object], keys: str) -> None:
    widget.clicked.connect(lambda: act())
    if keys:  # a button's own shortcut animates a click for 100 ms, and loses a press meanwhile
        QShortcut(keys, widget, widget.click)


def _filled(layout: QBoxLayout, items: tuple[Item, ...], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if isinstance(item, QWidget):
            layout.addWidget(item)
        elif item is STRETCH:
            layout.addStretch(1)
        else:
            layout.addLayout(item)
    return layout
