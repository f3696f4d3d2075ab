"""The laser, the pens and the zoom: what the mouse or a stylus does on the preview instead."""

from functools import partial
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.settings import EVERYTHING, SMALLEST_REGION, Settings
from app.stage.geometry import NOWHERE, WHOLE, Rect
from app.stage.ink import Point, Stroke
from app.stage.layout import asks_for_page
from app.stage.props import inked_page
from app.ui.model import Model
from app.ui.widgets import describe, row, tool

Tool = Literal["laser", "pen", "highlighter", "zoom"]

TIPS: dict[Tool, str] = {
    "laser": "Point at the picture (L)",
    "pen": "Draw on the page (P)",
    "highlighter": "Mark a part of the page (H)",
    "zoom": "Drag over the part to show, or click to show it all (Z)",
}


class Drawing(QWidget):
    """Its points are 0-1 across and down the output."""

    changed = Signal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.tool: Tool | None = None
        self.selection = NOWHERE  # of the zoom, while it is dragged
        self._model, self._props = model, model.session.props
        self._start: Point | None = None
        self._page: object = None
        self._buttons = {name: tool(name.title(), partial(self.take, name), name) for name in TIPS}
        for name, widget in self._buttons.items():
            widget.setCheckable(True)
            describe(widget, name.title(), TIPS[name])
        undo = tool("Undo the last stroke", self.undo, "undo", "Ctrl+Z")
        erase = tool("Erase this page's ink", self.erase, "delete")
        self.setLayout(row(*self._buttons.values(), undo, erase, spacing=2))

    def take(self, name: Tool | None) -> None:
        """Taking the tool that is in hand puts it down."""
        usable = name and name != self.tool and self._buttons[name].isVisible()
        self.tool, self._start, self.selection = name if usable else None, None, NOWHERE
        for other, widget in self._buttons.items():
            widget.setChecked(other == self.tool)
        self.leave()
        self.changed.emit()

    def offer(self, settings: Settings) -> None:
        """Only the tools that have something to work on."""
        self.setVisible(asks_for_page(settings))
        self._buttons["zoom"].setVisible(bool(settings.share))
        if self.tool and (self.isHidden() or self._buttons[self.tool].isHidden()):
            self.take(None)

    def undo(self) -> None:
        self._props.ink.undo(inked_page(self._model.settings))

    def erase(self) -> None:
        self._props.ink.erase(inked_page(self._model.settings))

    def press(self, point: Point) -> None:
        settings = self._model.settings
        if self._page_rect().empty or settings.blank:
            return
        self._start, self._page = point, inked_page(settings)
        if self.tool == "pen" or self.tool == "highlighter":
            self._props.ink.begin(self._page, Stroke(self.tool, (self._on_page(point),)))

    def glide(self, point: Point) -> None:
        if self.tool == "laser":
            self._props.laser = point if all(0 <= share <= 1 for share in point) else None
        elif self._start is None or self._page_rect().empty:
            return
        elif self.tool == "zoom":
            (left, right), (top, bottom) = map(sorted, zip(self._start, point, strict=True))
            self.selection = Rect(left, top, right - left, bottom - top).within(self._page_rect())
        elif self._page == inked_page(self._model.settings):
            self._props.ink.extend(self._page, self._on_page(point))

    def release(self) -> None:
        start, self._start, part = self._start, None, self.selection
        if self.tool != "zoom" or start is None:
            return
        region = EVERYTHING
        if min(part[2:]) >= SMALLEST_REGION and not self._page_rect().empty:
            (x, y), (right, bottom) = map(self._on_page, (part[:2], (part.right, part.bottom)))
            region = Rect(x, y, right - x, bottom - y).within(WHOLE)
        if min(region[2:]) >= SMALLEST_REGION:
            self._model.change(region=tuple(region))
        self.take(None)

    def leave(self) -> None:
        self._props.laser = None

    def _page_rect(self) -> Rect:
        stage = self._model.session.stage
        return stage.page_rect if stage else NOWHERE

    def _on_page(self, point: Point) -> Point:
        settings, page = self._model.settings, self._page_rect()
        region = Rect(*settings.region) if settings.share else WHOLE
        across, down = (point[0] - page.x) / page.width, (point[1] - page.y) / page.height
        return region.x + across * region.width, region.y + down * region.height
