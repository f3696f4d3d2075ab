"""Decks whose pages hold the speaker's notes beside the slide, as Beamer's second screen does."""

from pathlib import Path

import numpy as np

from app.errors import UserError
from app.settings import Notes
from app.stage.decks import Deck, Note
from app.stage.geometry import Rect, Size, is_double_width
from gpu_kernels.backend import Array

USUAL_PLACES = {"right": "on the right", "bottom": "below the slides"}
CHOOSE = "under Slides > Speaker notes, or with --notes"
PAGES_LOOKED_AT, LOOK_SIZE = 12, (400, 400)
NOTE_SIZE = 1600, 1200  # of the double page
HALVES = {
    "left": Rect(0, 0, 0.5, 1),
    "right": Rect(0.5, 0, 0.5, 1),
    "top": Rect(0, 0, 1, 0.5),
    "bottom": Rect(0, 0.5, 1, 0.5),
}


def find_notes(deck: Deck, path: Path) -> Notes:
    """Only the usual places are taken on trust: a slide too can have a grey heading."""
    found = set[Notes]()
    pages = deck.double_pages()
    for page in pages[:PAGES_LOOKED_AT]:
        rgb = deck.render(page, LOOK_SIZE)
        wide = is_double_width(rgb.shape[1::-1])
        places: tuple[Notes, Notes] = ("left", "right") if wide else ("top", "bottom")
        halves = np.array_split(rgb, 2, axis=int(wide))
        found |= {place for place, half in zip(places, halves, strict=True) if _is_note_page(half)}
    if len(found) == 1 and found <= USUAL_PLACES.keys():
        return found.pop()
    if pages:
        raise UserError(
            f"{path} is not shown, because half of each page may be your notes. "
            f"Say where they are, or that there are none, {CHOOSE}."
        )
    return "none"


def _is_note_page(rgb: Array) -> bool:
    """Beamer's has a light grey heading, a quarter high, on lighter paper."""
    rows = np.median(rgb[:, : rgb.shape[1] * 3 // 4], axis=1)  # a small slide fills the corner
    heading, paper = (
        np.median(rows[round(top * len(rows)) : round(bottom * len(rows))], axis=0)
        for top, bottom in ((0.17, 0.23), (0.27, 0.4))
    )
    return bool(np.ptp(heading) < 6 and 170 < heading.mean() < paper.min() - 10)


class SlidesAlone:
    """A deck without the half that holds its notes. Only `note` gives that half."""

    def __init__(self, deck: Deck, notes: Notes) -> None:
        self._deck, self._notes, self.count = deck, notes, deck.count
        self.steps = deck.steps

    def render(self, page: int, room: Size) -> Array:
        across, down = (2, 1) if self._notes in ("left", "right") else (1, 2)
        rgb = self._deck.render(page, (across * room[0], down * room[1]))
        rows, columns = max(len(rgb) // down & ~1, 2), max(rgb.shape[1] // across & ~1, 2)  # even
        slide = np.array(
            rgb[-rows:, -columns:] if self._notes in ("left", "top") else rgb[:rows, :columns]
        )
        # The line of pixels at the cut has some of the notes' colour.
        lines = slide.swapaxes(0, 1) if across == 2 else slide
        cut, beside = (0, 1) if self._notes in ("left", "top") else (-1, -2)
        lines[cut] = lines[beside]
        return slide

    def double_pages(self) -> list[int]:
        return []

    def note(self, page: int) -> Note:
        """As text, to be set large, and as a picture, for formulas and drawings."""
        rgb, half = self._deck.render(page, NOTE_SIZE), HALVES[self._notes]
        halves = np.array_split(rgb, 2, axis=int(half.width < 1))
        picture = halves[self._notes in ("right", "bottom")]
        if _is_note_page(picture):  # its heading repeats the slide
            picture = picture[len(picture) // 4 + 2 :]
            half = half._replace(y=half.y + half.height / 4, height=half.height * 3 / 4)
        texts = self._deck.text(page, half), self._deck.note(page).text
        return Note("\n\n".join(filter(None, texts)), picture)

    def text(self, page: int, part: Rect) -> str:
        return self._deck.text(page, part)

    def close(self) -> None:
        self._deck.close()
