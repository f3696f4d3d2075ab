"""The keys of a talk, and the list of them that F1 shows."""

from collections.abc import Callable
from functools import partial
from time import monotonic

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from app.stage.decks import MOST_PAGES
from app.ui.drawing import Drawing
from app.ui.model import Model
from app.ui.overlays import HINT_MS
from app.ui.toolbar import Toolbar
from app.ui.widgets import label

Key, Modifier = Qt.Key, Qt.KeyboardModifier

CLICKS = {
    **dict.fromkeys((Key.Key_Left, Key.Key_Up, Key.Key_PageUp), -1),
    **dict.fromkeys((Key.Key_Right, Key.Key_Down, Key.Key_Space, Key.Key_PageDown), 1),
    Key.Key_Home: -MOST_PAGES,
    Key.Key_End: MOST_PAGES,
}
HELP = {
    "Arrows, Space, Page Down, Page Up": "Next or previous",
    "Home, End": "First or last page",
    "A number, then Enter": "Go to that page",
    "A": "Be right back, and return",
    "B or .": "Blank the slide",
    "J": "Just me, and back",
    "L, P, H": "Laser, pen, highlighter",
    "Z": "Zoom into a shared picture",
    "Ctrl+Z, E": "Undo a stroke, erase the page's ink",
    "Escape": "Put the tool down",
    "Shift+arrows, +, -": "Move and resize me",
    "Ctrl+1 to Ctrl+7": "Layouts",
    "Ctrl+B": "Hide me",
    "Ctrl+Shift+M": "The compact window, and back",
    "Ctrl+O": "Open slides",
    "Ctrl+R": "Start or stop recording",
    "Ctrl+Enter": "Start or stop the virtual camera",
    "Ctrl+Q": "Quit",
}


class Keys:
    def __init__(
        self, model: Model, toolbar: Toolbar, drawing: Drawing, hint: Callable[[str], None]
    ) -> None:
        self._model, self._hint, self._digits, self._typed_s = model, hint, "", 0.0
        self._actions: dict[int, Callable[[], None]] = {
            **{key: partial(model.turn_page, clicks) for key, clicks in CLICKS.items()},
            Key.Key_A: partial(model.toggle, "away"),
            Key.Key_B: partial(model.toggle, "blank"),
            Key.Key_Period: partial(model.toggle, "blank"),  # a clicker's
            Key.Key_J: toolbar.toggle_just_me,
            Key.Key_L: partial(drawing.take, "laser"),
            Key.Key_P: partial(drawing.take, "pen"),
            Key.Key_H: partial(drawing.take, "highlighter"),
            Key.Key_Z: partial(drawing.take, "zoom"),
            Key.Key_E: drawing.erase,
        }

    def press(self, event: QKeyEvent) -> None:
        digits = self._digits if monotonic() - self._typed_s < HINT_MS / 1000 else ""
        slides, key = self._model.session.slides, event.key()
        self._digits = digits if key == Key.Key_Shift else ""  # some keyboards need it for digits
        if event.modifiers() & (Modifier.ControlModifier | Modifier.AltModifier):
            event.ignore()
        elif slides and event.text().isdecimal():
            self._digits, self._typed_s = (digits + event.text())[-4:], monotonic()
            self._hint(f"Press Enter for page {self._digits}")
        elif slides and digits and key in (Key.Key_Return, Key.Key_Enter):
            if found := 1 <= int(digits) <= slides.count:
                self._model.change(page=int(digits))
            self._hint("" if found else f"The pages go from 1 to {slides.count}")
        elif key in self._actions:
            self._actions[key]()
        else:
            event.ignore()


def show_keys(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Downstage: keys")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    table = QFormLayout(dialog, horizontalSpacing=28, verticalSpacing=8)
    table.setContentsMargins(24, 20, 24, 20)
    for keys, effect in HELP.items():
        table.addRow(label(keys, "key"), label(effect))
    dialog.open()
