"""The switch between the result and the views that explain it, each with its legend."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QButtonGroup, QWidget

from app.ui.widgets import button, label, row

if TYPE_CHECKING:
    from segmentation.segmenter import View

AMBER, BLUE, ORANGE = "#ffb800", "#4084ff", "#ff7a1a"
# A name, a tooltip, and each colour's meaning.
VIEWS: dict["View | None", tuple[str, str, dict[str, str]]] = {
    None: ("Result", "What the call sees", {}),
    "depth": (
        "Depth",
        "What the sensor measures",
        {"#e8501e": "near", "#4675ed": "far", "#000": "not measured"},
    ),
    "zone": ("Zone", "Where the outline is uncertain", {AMBER: "uncertainty zone"}),
    "decider": (
        "Decider",
        "Who decided each pixel of the zone",
        {BLUE: "depth decided", ORANGE: "colour decided"},
    ),
    "matte": ("Matte", "The speaker's opacity", {"#fff": "speaker", "#000": "room"}),
}


class Views(QWidget):
    """Goes back to the result when it is put away."""

    def __init__(self, show_view: Callable[["View | None"], None]) -> None:
        super().__init__()
        self._show_view, self._group = show_view, QButtonGroup(self)
        self._has_depth = True
        self.legend = label(style="note")
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        for view, (name, tip, _) in VIEWS.items():
            widget = button(name, partial(self._choose, view), tip=tip)
            widget.setCheckable(True)
            widget.setFlat(True)
            widget.setChecked(view is None)
            self._group.addButton(widget)
        self.setLayout(row(*self._group.buttons(), spacing=2))

    def hideEvent(self, event: QHideEvent) -> None:
        self._group.buttons()[0].click()

    def offer_depth(self, has_depth: bool) -> None:
        """Without depth there is no view of it, and the network decides in its place."""
        self._has_depth, buttons = has_depth, self._group.buttons()
        depth = buttons[list(VIEWS).index("depth")]
        depth.setVisible(has_depth)
        next((one for one in buttons if one.isChecked() and one is not depth), buttons[0]).click()

    def _choose(self, view: "View | None") -> None:
        self._show_view(view)
        keys = [
            f'<span style="color:{color}">■</span> {meaning}'
            for color, meaning in VIEWS[view][2].items()
        ]
        keys = keys if self._has_depth else [key.replace("depth", "the network") for key in keys]
        self.legend.setText(" &nbsp; ".join([*keys, "· &nbsp; preview only"]) if keys else "")
