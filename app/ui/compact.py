"""The compact window's one row of controls."""

from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from app.pipeline.status import Status
from app.ui.air import KEYS, START, STOP
from app.ui.model import Model
from app.ui.recording import RECORD
from app.ui.recording import STOP as STOP_RECORDING
from app.ui.theme import icon
from app.ui.widgets import STRETCH, describe, holding, label, row, tool


class CompactBar(QWidget):
    """Its keys are those of the full window's buttons, which have none while they are hidden."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._page = model, label()
        previous = tool("Previous page", partial(model.turn_page, -1), "previous", "PgUp")
        following = tool("Next page", partial(model.turn_page, 1), "next", "PgDown")
        self._paging = holding(row(previous, self._page, following, spacing=0))
        self._hide = tool("Hide me", partial(model.toggle, "hidden"), "hide", "Ctrl+B")
        self._away = away_button(model)
        self._record = tool(RECORD, model.toggle_recording, "record", "Ctrl+R")
        self._air = tool(START, model.toggle_air, "camera", KEYS)
        switches = self._hide, self._away, self._record, self._air
        for switch in switches:
            switch.setCheckable(True)
        self.setLayout(row(self._paging, STRETCH, *switches, spacing=4))
        model.ticked.connect(self._show)

    def _show(self, status: Status) -> None:
        settings, session = self._model.settings, self._model.session
        self._paging.setVisible(settings.slides is not None)
        slides = session.slides
        self._page.setText(f"{min(settings.page, slides.count)} / {slides.count}" if slides else "")
        self._hide.setChecked(settings.hidden)
        self._record.setChecked(recording := status.recording is not None)
        self._air.setChecked(session.on_air_wanted)
        if (name := STOP_RECORDING if recording else RECORD) != self._record.accessibleName():
            describe(self._record, name, keys="Ctrl+R")
            self._record.setIcon(icon("record-stop" if recording else "record"))
        if (name := STOP if session.on_air_wanted else START) != self._air.accessibleName():
            describe(self._air, name, keys=KEYS)


def away_button(model: Model) -> QToolButton:
    widget = tool("Be right back", partial(model.toggle, "away"), "away")
    describe(widget, "Be right back", "Show your away card, and release the camera (A)")
    widget.setCheckable(True)
    model.follow(lambda settings: widget.setChecked(settings.away))
    return widget
