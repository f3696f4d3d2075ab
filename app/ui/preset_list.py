"""Named looks: choose, save, delete and undo."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from app.settings import Settings
from app.storage.presets import Presets
from app.ui.fields import Combo
from app.ui.model import Model
from app.ui.widgets import button, column, row, tool

LONGEST_NAME = 60


class PresetList(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._presets = model, Presets()
        self._looks = self._presets.looks()
        model.told.emit(self._presets.document.problem)
        self._list = Combo("Preset", "A saved background, layout and speaker's settings")
        self._list.textActivated.connect(lambda name: model.change(**self._looks[name]))
        save = button("Save…", self._ask_name, tip="Keep this look under a name")
        self._delete = tool("Delete the preset", self._remove, "delete")
        layout = row(self._list, save, self._delete, spacing=6)
        layout.setStretchFactor(self._list, 1)
        self._lost: list[tuple[str, Settings]] = []  # deleted or replaced, the latest last
        self._undo = button("Undo", self._restore, tip="Bring the preset back")
        self.setLayout(column(layout, self._undo, spacing=6))
        self._fill()
        model.changed.connect(self._show)

    def _ask_name(self) -> None:
        self._reload()  # another instance may have taken a name
        dialog = QInputDialog(self.window())
        dialog.setWindowTitle("Save a preset")
        dialog.setLabelText("Name for this background and layout:")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setOkButtonText("Save")
        dialog.textValueChanged.connect(
            lambda name: dialog.setOkButtonText("Replace" if _tidy(name) in self._looks else "Save")
        )
        dialog.textValueSelected.connect(self._save)
        dialog.open()

    def _save(self, name: str) -> None:
        settings = self._model.settings
        if name := _tidy(name):
            self._edit(name, lambda: self._presets.save(name, settings))

    def _remove(self) -> None:
        name = self._list.currentText()
        self._edit(name, lambda: self._presets.delete(name))

    def _edit(self, name: str, edit: Callable[[], Settings | None]) -> None:
        def keep_for_undo() -> None:
            if lost := edit():
                self._lost.append((name, lost))
            else:  # the name is in use again, and an undo must not take it back
                self._lost = [entry for entry in self._lost if entry[0] != name]

        self._model.write(keep_for_undo, self._reload)

    def _restore(self) -> None:
        def restore() -> None:
            if self._lost:
                self._presets.save(*self._lost[-1])
                self._lost.pop()

        self._model.write(restore, self._reload)

    def _reload(self) -> None:
        self._looks = self._presets.looks()
        self._fill()

    def _fill(self) -> None:
        self._list.clear()
        self._list.setPlaceholderText("Choose…" if self._looks else "None yet")
        self._list.addItems(list(self._looks))
        self._list.setEnabled(bool(self._looks))
        self._undo.setVisible(bool(self._lost))
        self._show(self._model.settings)

    def _show(self, settings: Settings) -> None:
        """Name the preset that is on, if one is."""
        now = dict(settings).items()
        on = [index for index, look in enumerate(self._looks.values()) if look.items() <= now]
        if self._list.currentIndex() not in on:
            self._list.setCurrentIndex(on[-1] if on else -1)
        self._delete.setEnabled(bool(on))


def _tidy(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME]
