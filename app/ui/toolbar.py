"""What a presenter reaches for in mid-talk: slides, pages, sharing, layouts and hiding."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from app.settings import Settings
from app.stage.files import DECK_SUFFIXES
from app.stage.layout import shows_page
from app.ui.compact import away_button
from app.ui.model import Model
from app.ui.recent_menu import RecentMenu
from app.ui.share_picker import Choices, SharePicker, look_for_surfaces
from app.ui.widgets import STRETCH, ask_for_path, button, holding, label, row, tool, tooltip
from assets.sample_deck import SAMPLE_DECK

LAYOUTS = {
    "full": "Full",
    "left": "Left",
    "right": "Right",
    "bubble": "Corner bubble",
    "beside": "Beside the slide",
    "slide-only": "Slide only",
    "just-me": "Just me",
}
PLACE = {"layout", "custom_style", "speaker_x", "speaker_y", "speaker_scale"}
NOTES = {
    "auto": "Find them",
    "right": "On the right",
    "left": "On the left",
    "bottom": "Below",
    "top": "Above",
    "none": "There are none",
}


class Toolbar(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self._step_aside = False  # once the deck has opened, so that its slides can be read
        slides = button("Slides", lambda: None, "slides", "Open a deck, or drop one on the window")
        slides.setMenu(self._menu())
        slides.setProperty("hasMenu", True)
        self._share = button("Share", self._toggle_share, "share", "Show a screen or a window")
        self._share.setCheckable(True)
        self._before: dict[str, Any] = {"layout": "right"}  # the last with a slide in it
        self._page = label()
        self._paging = holding(
            row(
                tool("Previous page", partial(model.turn_page, -1), "previous", "PgUp"),
                self._page,
                tool("Next page", partial(model.turn_page, 1), "next", "PgDown"),
                spacing=2,
            )
        )
        self._layouts = {}
        for number, (layout, name) in enumerate(LAYOUTS.items(), 1):
            widget = tool(
                name, partial(self._lay_out, layout), f"layout-{layout}", f"Ctrl+{number}"
            )
            widget.setIconSize(QSize(32, 22))
            widget.setCheckable(True)
            self._layouts[layout] = widget
        self._hide = button(
            "Hide me", partial(model.toggle, "hidden"), "hide", "Show the backdrop alone", "Ctrl+B"
        )
        self._hide.setCheckable(True)
        layouts = row(*self._layouts.values(), spacing=2)
        me = row(self._hide, away_button(model), spacing=2)
        self.setLayout(row(slides, self._share, self._paging, STRETCH, layouts, me))
        self.setContentsMargins(4, 0, 4, 0)
        model.follow(self._show)
        model.ticked.connect(lambda _: self._show_page(model.settings))

    def open_deck(self, path: Path, page: int = 1, **others: Any) -> None:
        self._step_aside = self._model.settings.layout in ("full", "just-me")
        self._model.change(slides=path, page=page, share=None, **others)

    def close_deck(self) -> None:
        layout = self._model.settings.layout if self._model.settings.share else "full"
        self._model.change(slides=None, page=1, layout=layout)

    def toggle_just_me(self) -> None:
        there = shows_page(self._model.settings)
        self._model.change(**{"layout": "just-me"} if there else self._before)

    def _menu(self) -> QMenu:
        menu, ask = QMenu(self), partial(ask_for_path, self)
        from_file = menu.addAction(
            "Open a PDF, PPTX or ODP…", lambda: ask("Open slides", DECK_SUFFIXES, self.open_deck)
        )
        from_file.setShortcut(QKeySequence.StandardKey.Open)
        self.addAction(from_file)
        menu.addAction(
            "Open a folder of pictures…", lambda: ask("Open a folder of slides", (), self.open_deck)
        )
        menu.addMenu(RecentMenu(menu, self._model, self.open_deck))
        menu.addAction("Try the sample deck", lambda: self.open_deck(SAMPLE_DECK))
        menu.addSeparator()
        self._offer_notes(menu.addMenu("Speaker notes"))
        close = menu.addAction("Close the slides", self.close_deck)
        self._model.follow(lambda settings: close.setEnabled(settings.slides is not None))
        return menu

    def _toggle_share(self) -> None:
        settings = self._model.settings
        self._share.setChecked(bool(settings.share))
        if settings.share:
            self._model.change(share=None, layout=settings.layout if settings.slides else "full")
        else:
            self._model.read(look_for_surfaces, self._offer_surfaces)

    def _offer_surfaces(self, choices: Choices) -> None:
        if not (self._model.settings.share or self.findChild(SharePicker)):
            picker = SharePicker(self, self._model, choices)
            picker.accepted.connect(self._make_room)
            picker.open()

    def _make_room(self) -> None:
        if self._model.settings.layout in ("full", "just-me"):
            self._lay_out("right")

    def _offer_notes(self, menu: QMenu) -> None:
        group, actions = QActionGroup(menu), {}
        for notes, name in NOTES.items():
            actions[notes] = menu.addAction(name, partial(self._model.change, notes=notes))
            group.addAction(actions[notes]).setCheckable(True)
        self._model.follow(lambda settings: actions[settings.notes].setChecked(True))
        self._model.follow(lambda settings: menu.setEnabled(settings.slides is not None))

    def _lay_out(self, layout: str) -> None:
        self._step_aside = False
        self._model.change(layout=layout)

    def _show(self, settings: Settings) -> None:
        for layout, widget in self._layouts.items():
            widget.setChecked(layout == settings.layout)
        self._hide.setChecked(settings.hidden)
        if shows_page(settings):
            self._before = settings.model_dump(include=PLACE)
        self._share.setChecked(bool(settings.share))
        self._share.setText(" Stop" if settings.share else " Share")
        self._share.setAccessibleName("Stop sharing" if settings.share else "Share")
        self._paging.setVisible(settings.slides is not None)
        self._page.setToolTip(tooltip(str(settings.slides)))
        self._show_page(settings)

    def _show_page(self, settings: Settings) -> None:
        stage = self._model.session.stage
        if slides := self._model.session.slides:
            self._page.setText(f"{min(settings.page, slides.count)} / {slides.count}")
            if self._step_aside:
                self._lay_out("right")
        else:
            self._page.setText("Not opened" if stage and stage.problem else "Opening…")
