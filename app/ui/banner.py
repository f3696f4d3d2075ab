"""Says what is wrong, the gravest thing first, and never asks for an answer."""

import re
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QGuiApplication
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy

from app import cures
from app.pipeline.status import Status
from app.ui.model import Model
from app.ui.theme import icon
from app.ui.widgets import button, label, row, tool

SHELL_WORD = re.compile(r"(?:\$\(.*?\)|\S)+")
COLUMNS = 42  # of a command, in the narrowest window
Format = Qt.TextFormat


class Banner(QFrame):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._model, self._problem = model, ""
        self._told: list[str] = []
        self._dismissed: set[str] = set()
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._copy = button("Copy commands", self._copy_commands, tip="To paste into a terminal")
        sign = QLabel(pixmap=icon("warning").pixmap(20, 20))
        layout = row(sign, self._text, self._copy, tool("Dismiss", self._dismiss, "close"))
        layout.setContentsMargins(14, 6, 8, 6)
        layout.setStretchFactor(self._text, 1)
        self.setLayout(layout)
        self.hide()
        model.told.connect(self.tell)
        model.ticked.connect(self._show)

    def tell(self, message: str) -> None:
        if message and message not in self._told:
            self._told.insert(0, message)

    def _show(self, status: Status) -> None:
        problems = *status.problems, self._model.driver_fault
        self._dismissed &= set(problems)  # one that comes back is news again
        first = [status.camera_problem, status.source_problem, *self._told, *problems]
        problem = next((text for text in first if text and text not in self._dismissed), "")
        if problem != self._problem:
            self._problem = problem
            commands = _parts(problem)[1::2]
            self._text.setTextFormat(Format.RichText if commands else Format.PlainText)
            self._text.setText(_marked(problem) if commands else problem)
            self._copy.setVisible(bool(commands))
            self.setVisible(bool(problem))
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, problem))

    def _dismiss(self) -> None:
        self._told = [text for text in self._told if text != self._problem]
        self._dismissed.add(self._problem)
        self._model.tick()

    def _copy_commands(self) -> None:
        QGuiApplication.clipboard().setText("\n".join(_parts(self._problem)[1::2]))


def _parts(problem: str) -> list[str]:
    """Text and Downstage's own commands, by turns."""
    return re.split(f"`({'|'.join(map(re.escape, cures.COMMANDS.copy()))})`", problem)


def _marked(problem: str) -> str:
    """Each command stands apart, where the label cannot wrap it."""
    blocks = [
        f'<pre style="margin: 0"><b>{escape(_folded(part))}</b></pre>'
        if index % 2
        else f"<div>{escape(text)}</div>"
        for index, part in enumerate(_parts(problem))
        if (text := part.lstrip("., "))
    ]
    return "".join(blocks)


def _folded(command: str) -> str:
    """Between words alone, and with backslashes, so that it still runs when it is pasted."""
    first, *words = SHELL_WORD.findall(command)
    lines = [first]
    for word in words:
        if len(lines[-1]) + len(word) < COLUMNS:
            lines[-1] += f" {word}"
        else:
            lines.append(f"  {word}")
    return " \\\n".join(lines)
