"""The decks that were open last. Each comes back at the page where it was left."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from app.storage.recent import Bookmark, RecentDecks, with_first
from app.ui.model import Model
from app.ui.widgets import tooltip


class RecentMenu(QMenu):
    def __init__(self, parent: QMenu, model: Model, open_deck: Callable[..., None]) -> None:
        super().__init__("Recent", parent, toolTipsVisible=True)
        self._model, self._open_deck, self._store = model, open_deck, RecentDecks()
        self._bookmarks = self._store.document.load()
        if self._store.document.problem:
            model.told.emit(self._store.document.problem)
        self._fill()
        model.changed.connect(self._note)
        model.ticked.connect(self._note)

    def _note(self, _: object) -> None:
        """Only a deck that has opened is worth coming back to."""
        settings, slides = self._model.settings, self._model.session.slides
        if slides is None:
            return
        page = min(settings.page, slides.count)
        bookmark = Bookmark(slides=slides.path.absolute(), page=page, notes=settings.notes)
        if self._bookmarks[:1] != [bookmark]:
            self._bookmarks = with_first(bookmark, self._bookmarks)
            self._model.write(partial(self._store.add, bookmark))
            self._fill()

    def _fill(self) -> None:
        self.clear()
        self.setEnabled(bool(self._bookmarks))
        for bookmark in self._bookmarks:
            text = f"{bookmark.slides.name}, page {bookmark.page}".replace("&", "&&")
            action = self.addAction(text)
            action.triggered.connect(partial(self._open, bookmark))
            action.setToolTip(tooltip(str(bookmark.slides)))

    def _open(self, bookmark: Bookmark) -> None:
        self._open_deck(bookmark.slides, page=bookmark.page, notes=bookmark.notes)
