"""Scan room: a countdown, time to step aside, and the scan's deletion."""

from math import ceil
from time import monotonic

from PySide6.QtWidgets import QWidget

from app.pipeline.status import Status
from app.ui.model import Model
from app.ui.widgets import button, column, label, row, tool

COUNTDOWN_S = 5.0


class RoomScan(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self._due_s: float | None = None
        tip = "Step aside for a moment, so that the empty room is known exactly"
        self._scan = button("Scan room", self._toggle, "scan", tip)
        self._delete = tool("Delete the room scan", model.session.delete_scan, "delete")
        self._note = label(style="note", wrap=True)
        self.setLayout(column(row(self._scan, self._delete), self._note, spacing=6))
        model.ticked.connect(self._show)

    @property
    def countdown(self) -> int:
        """Seconds to go; 0 when there is none."""
        return 0 if self._due_s is None else max(ceil(self._due_s - monotonic()), 1)

    def _toggle(self) -> None:
        if self._due_s is None and not self._model.session.status.scanning:
            self._cancel()  # so that a second refusal is news, even if the first was dismissed
            self._due_s = monotonic() + COUNTDOWN_S
        else:
            self._cancel()
        self._model.tick()

    def _cancel(self) -> None:
        self._due_s = None
        self._model.session.cancel_scan()

    def _show(self, status: Status) -> None:
        possible = bool(status.source_name) and not (status.source_problem or status.idle)
        possible &= not self._model.settings.away
        under_way = self._due_s is not None or status.scanning
        if under_way and not possible:  # or it would be taken later, with the user back in it
            self._cancel()
        elif self._due_s is not None and monotonic() >= self._due_s:
            self._due_s = None
            self._model.session.scan_room()
        self._scan.setEnabled(possible)
        self._scan.setText(" Cancel" if under_way else " Scan room")
        self._delete.setVisible(status.scanned and self._model.settings.room is None)
        note = "Optional. Without a scan, the room is learned while you talk."
        if status.scanned:
            state = "set aside" if status.scan_set_aside else "in use"
            note = f"A scan is {state}. It stays on this computer."
        self._note.setText(note)
