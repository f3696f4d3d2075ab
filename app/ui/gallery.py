"""The backgrounds: built-in ones, a colour, and the user's own."""

from pathlib import Path

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QColorDialog, QMenu

from app.errors import UserError
from app.settings import NO_EFFECT, Settings
from app.stage.backgrounds import GALLERY, thumbnail
from app.stage.files import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from app.storage.backgrounds import OwnBackgrounds
from app.ui.model import Model
from app.ui.theme import icon
from app.ui.tiles import CHOSEN, Role, Tiles
from app.ui.widgets import ask_for_path, image_of, tooltip
from gpu_kernels.backend import Array

COLUMNS, THUMBNAIL = 3, (192, 108)


class Gallery(Tiles):
    def __init__(self, model: Model) -> None:
        super().__init__("Backgrounds", "Drop a picture or a video to add it", QSize(88, 50))
        self.setWrapping(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._app, self._own = model, OwnBackgrounds()
        self._items: dict[str, QStandardItem] = {}
        self._list = QStandardItemModel(self)
        self.setModel(self._list)
        self._color = QStandardItem(icon("color"), "Colour…")
        self._more = QStandardItem(icon("add"), "Add…")
        self._list.appendColumn([self._color, self._more])
        for name in (*GALLERY, *map(str, self._own.paths())):
            self._add_tile(name)
        model.told.emit(self._own.document.problem)
        self.clicked.connect(self._pick)
        model.follow(self._show)

    def add(self, path: Path) -> None:
        """A file joins the gallery, and goes on air, only once it has been read."""

        def keep(rgb: Array) -> None:
            self._add_tile(str(path), rgb)
            self._app.change(background=str(path))
            self._app.write(lambda: self._own.add(path))

        self._app.read(lambda: thumbnail(str(path), THUMBNAIL), keep)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._pick(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove(self.currentIndex().data(Role.UserRole))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        name = self.indexAt(event.pos()).data(Role.UserRole)
        if name and name not in GALLERY:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Remove from the gallery", lambda: self._remove(name))
            menu.popup(event.globalPos())

    def _add_tile(self, name: str, rgb: Array | None = None) -> None:
        if name not in self._items:
            caption = name.capitalize() if name in GALLERY else Path(name).stem
            item = self._items[name] = QStandardItem("No effect" if name == NO_EFFECT else caption)
            item.setData(name, Role.UserRole)
            item.setToolTip("" if name in GALLERY else tooltip(name))
            self._list.insertRow(self._color.row(), item)
            self._fit()
        if name == NO_EFFECT:
            self._items[name].setIcon(icon("camera"))
            self._items[name].setToolTip("Shows your room, until you choose another or quit")
        elif rgb is None:
            self._app.read(lambda: _readable(name), lambda rgb: self._decorate(name, rgb))
        else:
            self._decorate(name, rgb)

    def _decorate(self, name: str, rgb: Array | None) -> None:
        if item := self._items.get(name):
            item.setData(icon("warning") if rgb is None else image_of(rgb), Role.DecorationRole)

    def _remove(self, name: str | None) -> None:
        if name and name not in GALLERY:
            if self._app.settings.background == name:
                self._app.change(background=Settings().background)
            self._list.removeRow(self._items.pop(name).row())
            self._app.write(lambda: self._own.remove(Path(name)))
            self._fit()

    def _fit(self) -> None:
        rows = -(-self._list.rowCount() // COLUMNS)
        self.setFixedSize(COLUMNS * self.cell.width() + 2, rows * self.cell.height())

    def _pick(self, index: QModelIndex) -> None:
        if index == self._more.index():
            ask_for_path(self, "Add a background", PICTURE_SUFFIXES + VIDEO_SUFFIXES, self.add)
        elif index == self._color.index():
            current = self._app.settings.background
            color = QColor(current if current.startswith("#") else "#3a4a6b")
            dialog = QColorDialog(color, self.window())
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(lambda color: self._app.change(background=color.name()))
            dialog.open()
        elif index.isValid():
            self._app.change(background=index.data(Role.UserRole))

    def _show(self, settings: Settings) -> None:
        is_color = settings.background.startswith("#")
        if not is_color and settings.background not in self._items:  # an option's, or a preset's
            self._add_tile(settings.background)
        self._color.setData(is_color, CHOSEN)
        for name, item in self._items.items():
            item.setData(name == settings.background, CHOSEN)


def _readable(name: str) -> Array | None:
    """A file that has gone keeps its tile, and says why when it is chosen."""
    try:
        return thumbnail(name, THUMBNAIL)
    except UserError:
        return None
