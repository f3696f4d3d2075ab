"""The controls of the never-show areas. The preview does the drawing."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from app.pipeline.status import Status
from app.ui.model import Model
from app.ui.widgets import button, column, label, row, tool


class NeverShow(QWidget):
    def __init__(self, model: Model, show_camera: Callable[[], None]) -> None:
        super().__init__()
        self._model = model
        tip = "For a door or a screen that must stay hidden, whatever the cut-out thinks"
        self._draw = button("Never show an area", show_camera, "hide", tip)
        self._remove = tool("Remove the last never-show area", self._remove_last, "delete")
        self._note = label(style="note", wrap=True)
        self.setLayout(column(row(self._draw, self._remove), self._note, spacing=6))
        model.ticked.connect(self._show)

    def _remove_last(self) -> None:
        session = self._model.session
        self._model.attempt(lambda: session.keep_areas(session.drawn_areas[:-1]))

    def _show(self, status: Status) -> None:
        count = len(self._model.session.drawn_areas)
        self._draw.setEnabled(bool(status.fps) and not self._model.settings.shares_screen)
        self._remove.setVisible(count > 0)
        areas = "One area is" if count == 1 else f"{count} areas are"
        self._note.setText(
            f"{areas} never shown from this camera." if count else "Drag over a door or a screen."
        )
