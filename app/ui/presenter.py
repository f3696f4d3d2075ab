"""The presenter's view: notes, what comes next and the time. None of it goes on air."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QLocale, QSize, Qt, QTime, QUrl
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPixmap, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLabel, QTextEdit, QWidget

from app.pipeline.status import Status
from app.settings import Settings
from app.stage.decks import Note
from app.ui.model import Model
from app.ui.widgets import (
    STRETCH,
    button,
    column,
    describe,
    image_of,
    label,
    minutes,
    restyle,
    row,
    tool,
)
from gpu_kernels.backend import Array

NEXT_SIZE, FLOATING_SIZE = QSize(160, 90), QSize(640, 340)
NO_DECK, NO_NOTES = "Open slides to see their notes.", "This slide has no notes."
WITHHELD = "Notes are put away while a screen is shared. Share a window to keep them."


class Presenter(QWidget):
    """A page of the sidebar, whose contents can be torn off."""

    def __init__(self, model: Model, press: Callable[[QKeyEvent], None]) -> None:
        super().__init__()
        self._model, self._press = model, press
        self._floating: Floating | None = None
        self._asked: object = None
        self._started_s: float | None = None
        self._elapsed = button("0:00", self._restart)
        describe(self._elapsed, "Elapsed time", "Click to start again from zero")
        self._elapsed.setObjectName("time")
        self._elapsed.setFlat(True)
        self._clock, self._coming = label(style="clock"), label(style="note")
        self._next = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._next.setAccessibleName("What comes next")
        self._next.setObjectName("next")
        self._next.setFixedSize(NEXT_SIZE + QSize(2, 2))  # with its border
        self._notes = QTextEdit(readOnly=True)
        self._notes.setObjectName("notes")
        self._notes.setAccessibleName("Notes")
        self._notes.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._tear = tool("Tear off the notes", self._tear_off, "tear-off")
        times = column(self._elapsed, self._clock, STRETCH, spacing=0)
        below = row(times, STRETCH, column(self._coming, self._next, spacing=2))
        self._view = QWidget()
        self._view.setLayout(
            contents := column(row(self._notes, column(self._tear, STRETCH), spacing=0), below)
        )
        contents.setStretch(0, 1)
        self._back = button("Bring the notes back", self.dock)
        self.setLayout(layout := column(self._view, self._back))
        layout.setContentsMargins(16, 10, 12, 4)
        self._back.hide()
        model.follow(self._follow)
        model.ticked.connect(self._tick)

    def dock(self) -> None:
        floating, self._floating = self._floating, None
        if floating and (layout := self.layout()):
            layout.addWidget(self._view)
            self._tear.show()
            self._back.hide()
            floating.hide()
            floating.deleteLater()

    def dress(self, sheet: str) -> None:
        if self._floating:
            self._floating.setStyleSheet(sheet)

    def _tear_off(self) -> None:
        self._floating = floating = Floating(self._view, self._press, self.dock)
        self._tear.hide()
        self._back.show()
        self.dress(self.window().styleSheet())
        screen = self.screen().availableGeometry()  # a camera sits above its middle
        floating.resize(FLOATING_SIZE)
        floating.move(screen.center().x() - floating.width() // 2, screen.top())
        floating.show()

    def _restart(self) -> None:
        self._started_s = monotonic()

    def _tick(self, status: Status) -> None:
        if self._started_s is None and (status.on_air or status.recording):
            self._restart()
        self._elapsed.setText(minutes(monotonic() - (self._started_s or monotonic())))
        self._clock.setText(QLocale().toString(QTime.currentTime(), QLocale.FormatType.ShortFormat))
        self._follow(self._model.settings)

    def _follow(self, settings: Settings) -> None:
        slides, page, step = self._model.session.slides, settings.page, settings.step
        slides = None if settings.shares_screen or not self._view.isVisible() else slides
        if (asked := (slides, page, step, settings.shares_screen)) == self._asked:
            return
        self._asked = asked
        if slides is None:
            self._fill(Note(), None, "", WITHHELD if settings.shares_screen else NO_DECK)
            return
        room = (NEXT_SIZE * self.devicePixelRatioF() * 2).toTuple()
        coming = "Next click" if step + 1 < slides.steps(page) else "Next slide"

        def show(found: tuple[Note, Array | None] | None) -> None:
            if found and asked == self._asked:
                self._fill(
                    *found, "This is the last slide" if found[1] is None else coming, NO_NOTES
                )

        def read() -> tuple[Note, Array | None] | None:
            wanted = asked == self._asked  # not a page that has been passed meanwhile
            return (slides.notes(page), slides.upcoming(page, step, room)) if wanted else None

        self._model.read(read, show)

    def _fill(self, note: Note, upcoming: Array | None, coming: str, why_none: str) -> None:
        smooth, ratio = Qt.TransformationMode.SmoothTransformation, self.devicePixelRatioF()
        # The same notes stay where they were scrolled to, through a slide's clicks.
        empty = not note.text and note.picture is None
        text = why_none if empty else note.text
        if text != self._notes.toPlainText() or note.picture is not None:
            self._notes.setPlainText(text)
        restyle(self._notes, "empty", empty)
        if note.picture is not None:
            width = round((self._notes.viewport().width() - 12) * ratio)
            image = image_of(note.picture).scaledToWidth(width, smooth)
            image.setDevicePixelRatio(ratio)
            document = self._notes.document()
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("half"), image)
            (end := QTextCursor(document)).movePosition(QTextCursor.MoveOperation.End)
            end.insertText("\n\n" if note.text else "")
            end.insertImage("half")
        self._coming.setText(coming)
        self._next.clear()
        restyle(self._next, "empty", upcoming is None)
        if upcoming is not None:
            fit = Qt.AspectRatioMode.KeepAspectRatio
            pixmap = QPixmap.fromImage(image_of(upcoming).scaled(NEXT_SIZE * ratio, fit, smooth))
            pixmap.setDevicePixelRatio(ratio)
            self._next.setPixmap(pixmap)


class Floating(QWidget):
    """It has no parent, so it stays when the window is minimised."""

    def __init__(
        self, view: QWidget, press: Callable[[QKeyEvent], None], closed: Callable[[], None]
    ) -> None:
        super().__init__(None, Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle("Downstage: notes")
        self.setObjectName("studio")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._press, self._closed = press, closed
        self.setLayout(layout := column(view))
        layout.setContentsMargins(16, 10, 16, 10)
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._press(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._closed()
