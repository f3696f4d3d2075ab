"""The deck's pages, under the preview."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QAbstractListModel, QModelIndex, QSize
from PySide6.QtGui import QKeyEvent, QResizeEvent

from app.ui.model import Model
from app.ui.tiles import CHOSEN, Index, Role, Tiles
from app.ui.widgets import image_of

if TYPE_CHECKING:
    from app.stage.slides import Slides


class Pages(QAbstractListModel):
    """Only the pages in view are ever asked for."""

    slides: Slides | None = None
    page = 1
    awaited = False  # a thumbnail in view was not ready

    def rowCount(self, parent: Index | None = None) -> int:
        return self.slides.count if self.slides else 0

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        number = index.row() + 1
        if role == Role.DecorationRole and self.slides:
            rgb = self.slides.thumbnail(number)
            self.awaited |= rgb is None
            return None if rgb is None else image_of(rgb)
        answers: dict[int, object] = {
            Role.DisplayRole: str(number),
            Role.AccessibleTextRole: f"Page {number}",
            CHOSEN: number == self.page,
        }
        return answers.get(role)


class Strip(Tiles):
    def __init__(self, model: Model) -> None:
        super().__init__("Pages", "Click a page to show it", QSize(112, 63))
        self._app, self._pages = model, Pages(self)
        self.setModel(self._pages)
        self.setAutoScroll(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setFixedHeight(self.cell.height() + 8)
        self.clicked.connect(self._pick)
        model.changed.connect(self._show)
        model.ticked.connect(self._show)
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The window turns the page."""
        event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._reveal()

    def _pick(self, index: QModelIndex) -> None:
        self._app.change(page=index.row() + 1)

    def _show(self, _: object) -> None:
        stage, settings, pages = self._app.session.stage, self._app.settings, self._pages
        slides = stage.slides if stage and settings.slides else None
        page = min(settings.page, slides.count) if slides else 1
        if renewed := slides is not pages.slides:
            pages.beginResetModel()
            pages.slides = slides
            pages.endResetModel()
            self.setVisible(slides is not None)
        if renewed or page != pages.page:
            pages.page, pages.awaited = page, True
            self._reveal()
        if pages.awaited:
            pages.awaited = False
            self.viewport().update()

    def _reveal(self) -> None:
        """The page before, the next one and, last so that it wins, the one on air."""
        row, last = self._pages.page - 1, self._pages.rowCount() - 1
        self.setCurrentIndex(self._pages.index(row))
        for near in (max(row - 1, 0), min(row + 2, last), row):
            self.scrollTo(self._pages.index(near))
