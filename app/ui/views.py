"""The switch between the result and the views that explain it, each with its legend."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QButtonGroup, QWidget

from app.ui.preview import Preview
from app.ui.theme import RED
from app.ui.widgets import STRETCH, button, label, row

if TYPE_CHECKING:
    from app.pipeline.inspection import View

AMBER, BLUE, ORANGE = "#ffb800", "#4084ff", "#ff7a1a"
# A name, a tooltip, and each colour's meaning.
VIEWS: dict[View | None, tuple[str, str, dict[str, str]]] = {
    None: ("Result", "What the call sees", {}),
    "white": ("White", "You on white, which shows dark fringes", {"#fff": "backdrop"}),
    "black": ("Black", "You on black, which shows light fringes", {"#000": "backdrop"}),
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
    "camera": ("Camera", "Drag over what must never be shown", {RED: "never shown"}),
}


class Views(QWidget):
    """Goes back to the result when it is put away."""

    def __init__(self, preview: Preview) -> None:
        super().__init__()
        self._preview, self._group = preview, QButtonGroup(self)
        self._has_depth = True
        self.legend = label(style="note")
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        for view, (name, tip, _) in VIEWS.items():
            widget = button(name, partial(self._choose, view), tip=tip)
            widget.setCheckable(True)
            widget.setFlat(True)
            widget.setChecked(view is None)
            self._group.addButton(widget)
        self._freeze = button(
            "Freeze", self._look_closely, tip="Tune on one frame. The call goes on"
        )
        self._zoom = button("Zoom", self._look_closely, tip="Magnify where the mouse points")
        for widget in (self._freeze, self._zoom):
            widget.setCheckable(True)
        self.setLayout(row(*self._group.buttons(), STRETCH, self._freeze, self._zoom, spacing=2))
        self.setContentsMargins(4, 0, 4, 0)

    def pick(self, view: View | None) -> None:
        self._group.buttons()[list(VIEWS).index(view)].click()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pick(None)

    def offer_depth(self, has_depth: bool) -> None:
        """Without depth there is no view of it, and the network decides in its place."""
        self._has_depth, buttons = has_depth, self._group.buttons()
        depth = buttons[list(VIEWS).index("depth")]
        depth.setVisible(has_depth)
        next((one for one in buttons if one.isChecked() and one is not depth), buttons[0]).click()

    def _look_closely(self) -> None:
        """The result is always what the call sees, so these two need another view."""
        frozen, zoomed = self._freeze.isChecked(), self._zoom.isChecked()
        if (frozen or zoomed) and self._group.buttons()[0].isChecked():
            self.pick("white")
        self._preview.look_closely(frozen, zoomed)

    def _choose(self, view: View | None) -> None:
        if view is None:
            self._freeze.setChecked(False)
            self._zoom.setChecked(False)
            self._look_closely()
        self._preview.set_view(view)
        keys = [
            f'<span style="color:{color}">■</span> {meaning}'
            for color, meaning in VIEWS[view][2].items()
        ]
        keys = keys if self._has_depth else [key.replace("depth", "the network") for key in keys]
        self.legend.setText(" &nbsp; ".join([*keys, "· &nbsp; preview only"]) if keys else "")
