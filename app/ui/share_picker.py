"""Thumbnails of the screens and windows, to choose one from."""

from contextlib import closing

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QDialog, QWidget

from app.sharing import open_desktop
from app.sharing.desktop import Surface
from app.ui.model import Model
from app.ui.theme import icon
from app.ui.tiles import Role, Tiles
from app.ui.widgets import STRETCH, button, column, image_of, label, row, tooltip
from gpu_kernels.backend import Array

Choices = list[tuple[Surface, Array | None]]

COLUMNS, ROWS = 3, 2.5  # half a row shows that there is more


def look_for_surfaces() -> Choices:
    with closing(open_desktop()) as desktop:
        surfaces = desktop.surfaces()
        return list(zip(surfaces, desktop.thumbnails(surfaces), strict=True))


class SharePicker(QDialog):
    def __init__(self, parent: QWidget, model: Model, choices: Choices) -> None:
        super().__init__(parent)
        self.setWindowTitle("Downstage: share")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._model, self._surfaces = model, [surface for surface, _ in choices]
        tiles = Tiles("Screens and windows", "Click one to show it behind you", QSize(224, 126))
        items = QStandardItemModel(self)
        for surface, rgb in choices:
            item = QStandardItem(surface.title)
            item.setData(icon("share") if rgb is None else image_of(rgb), Role.DecorationRole)
            item.setToolTip(tooltip(surface.title))
            items.appendRow(item)
        tiles.setModel(items)
        tiles.setWrapping(True)
        tiles.setResizeMode(tiles.ResizeMode.Adjust)
        tiles.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        rows = min(-(-len(choices) // COLUMNS), ROWS)
        tiles.setMinimumSize(COLUMNS * tiles.cell.width() + 16, int(rows * tiles.cell.height()) + 8)
        tiles.setMaximumHeight(tiles.minimumHeight())
        tiles.clicked.connect(self._pick)
        tiles.activated.connect(self._pick)
        note = label("A window is shown alone, whatever lies over it.", "note")
        cancel = button("Cancel", self.reject)
        cancel.setAutoDefault(False)
        heading = label("Show behind me", "heading")
        self.setLayout(layout := column(heading, tiles, row(note, STRETCH, cancel)))
        layout.setContentsMargins(16, 12, 16, 12)

    def _pick(self, index: QModelIndex) -> None:
        if self.isVisible():  # on some desktops, a click activates too
            self.accept()
            self._model.change(share=self._surfaces[index.row()].share)
