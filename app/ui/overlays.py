"""What floats over the preview: progress, the countdown and passing hints."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from app.pipeline.status import Status
from app.ui.widgets import STRETCH, column, holding, label, restyle, row

HINT_MS = 3500


class Overlays:
    def __init__(self, preview: QWidget) -> None:
        self._headline, self._detail = label(style="headline"), label()
        self._busy = QProgressBar(maximum=0, textVisible=False)
        self._busy.setAccessibleName("Progress")
        lines = column(self._headline, self._detail, self._busy, spacing=10)
        self._card = holding(lines, "card", (28, 20, 28, 24))
        self._hint = label()
        self._hint_card = holding(row(self._hint), "card", (14, 8, 14, 8))
        for line in (self._headline, self._detail):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for card in (self._card, self._hint_card):
            card.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            card.hide()
        centred = [row(STRETCH, card, STRETCH) for card in (self._card, self._hint_card)]
        preview.setLayout(layout := column(STRETCH, centred[0], STRETCH, centred[1]))
        layout.setContentsMargins(20, 20, 20, 20)
        self._hint_ends = QTimer(preview, singleShot=True, interval=HINT_MS)
        self._hint_ends.timeout.connect(self._hint_card.hide)

    def hint(self, text: str) -> None:
        self._hint.setText(text)
        self._hint_card.setVisible(bool(text))
        self._hint_ends.start()

    def show_status(self, status: Status, countdown: int) -> None:
        headline = detail = ""
        if countdown:
            headline, detail = str(countdown), "Step out of the picture"
        elif status.scanning:
            headline, detail = "Scanning", "Stay out of the picture"
        elif status.compiled is not None:
            headline = "Getting ready"
            detail = "Compiling for this computer, once only."
        elif status.source_problem:
            headline, detail = "No picture", "It comes back by itself when the source does"
        elif not (status.backend and (status.source_name or status.away)):
            headline, detail = "Starting", "Looking for the camera"
        restyle(self._headline, "counting", bool(countdown))
        self._headline.setText(headline)
        self._detail.setText(detail)
        self._busy.setMaximum(0 if status.compiled is None else 100)
        self._busy.setValue(round(100 * (status.compiled or 0)))
        self._busy.setVisible(not (countdown or status.source_problem))
        self._card.setVisible(bool(headline))
