"""An open deck, with the pages that may be wanted next rendered ahead.

A page is a slide as its author numbers it. A sheet is one step of a page's builds.
"""

from bisect import bisect_right
from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from threading import Condition, Lock, Thread

import numpy as np

from app.errors import UserError
from app.settings import Notes
from app.stage.decks import EXPORT_AGAIN, Note, open_deck
from app.stage.files import reading
from app.stage.geometry import Size
from app.stage.notes import CHOOSE, USUAL_PLACES, SlidesAlone, find_notes
from app.stage.still import PLAIN, Still
from gpu_kernels.backend import Array

AHEAD = (0, 1, -1, 2, 3, -2)  # sheets from the one shown, the likeliest first
THUMBNAIL_SIZE = 256, 144
MOST_THUMBNAILS = 200


@dataclass(frozen=True)
class DeckFile:
    path: Path
    notes: Notes

    def __fspath__(self) -> str:
        return str(self.path)


class Slides:
    """Any thread may use it. A deck that has changed on disk comes back as a new `Slides`."""

    def __init__(self, file: DeckFile, size: Size, page: int, live: bool) -> None:
        """`page` is rendered at once, so that a deck that cannot show it never goes on air."""
        self.path, self._size, self._live = file.path, size, live
        self._deck = open_deck(file.path)
        self._firsts = list(accumulate(self._deck.steps, initial=1))  # each page's first sheet
        self.count, self.notice = len(self._deck.steps), ""
        with ExitStack() as on_failure:
            on_failure.callback(self._deck.close)
            notes = find_notes(self._deck, file.path) if file.notes == "auto" else file.notes
            if notes != "none":
                self._deck = SlidesAlone(self._deck, notes)
            if notes not in ("none", file.notes):
                place = USUAL_PLACES[notes]
                self.notice = f"Your notes {place} are not shown. Correct that {CHOOSE}."
            self._shown = self._sheet(page, 0)
            self._sheets = {self._shown: self._render(self._shown)}
            if isinstance(failure := self._sheets[self._shown], UserError):
                raise failure
            on_failure.pop_all()
        self._thumbnails: dict[int, Array] = {}
        self._asked: deque[int] = deque(maxlen=MOST_THUMBNAILS)
        self._changed, self._closed = Condition(), False
        self._reading = Lock()  # by another thread than its own
        self._thread = Thread(target=self._work, name="slides", daemon=True)
        if live:
            self._thread.start()

    def page(self, number: int, step: int = 0) -> Still | None:
        """Live, None until it is rendered, and the last page for a number beyond it."""
        sheet = self._sheet(number, step)
        if not self._live:
            if number > self.count:
                raise UserError(f"{self.path} has no page {number}. Choose 1 to {self.count}.")
            if sheet not in self._sheets:
                self._sheets = {sheet: self._render(sheet)}
        with self._changed:
            if self._shown != sheet:
                self._shown = sheet
                self._changed.notify()
            page = self._sheets.get(sheet)
        if isinstance(page, UserError):
            raise UserError(*page.args)
        return page

    def steps(self, page: int) -> int:
        return self._deck.steps[min(page, self.count) - 1]

    def turned(self, page: int, step: int, clicks: int) -> tuple[int, int]:
        """The page and the step that this many clicks lead to."""
        sheet = min(max(self._sheet(page, step) + clicks, 1), self._deck.count)
        page = bisect_right(self._firsts, sheet)
        return page, sheet - self._firsts[page - 1]

    def notes(self, page: int) -> Note:
        """It waits for the deck."""
        with self._reading, reading(self.path, "a deck", EXPORT_AGAIN):
            return Note() if self._closed else self._deck.note(self._sheet(page, 0))

    def upcoming(self, page: int, step: int, room: Size) -> Array | None:
        """What the next click shows, in RGB; None at the end. It waits for the deck."""
        with self._reading, suppress(UserError):
            if not self._closed and (sheet := self._sheet(page, step)) < self._deck.count:
                return self._deck.render(sheet + 1, room)
        return None

    def thumbnail(self, number: int) -> Array | None:
        """RGB, within THUMBNAIL_SIZE. Never waits: None means ask again. For live decks only."""
        with self._changed:
            if number not in self._thumbnails and number not in self._asked:
                self._asked.append(number)
                self._changed.notify()
            return self._thumbnails.get(number)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._live:
            self._thread.join()
        with self._reading:
            self._deck.close()

    def _sheet(self, page: int, step: int) -> int:
        return self._firsts[min(page, self.count) - 1] + min(step, self.steps(page) - 1)

    def _likely(self) -> list[int]:
        near = (self._shown + offset for offset in AHEAD)
        last = self._deck.count
        return [sheet for sheet in (*near, 1, last) if 1 <= sheet <= last]

    def _missing(self) -> list[int]:
        return [page for page in self._likely() if page not in self._sheets]

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._missing() or self._asked)
                if self._closed:
                    return
                missing = self._missing()
                number = missing[0] if missing else self._asked[0]
            if missing:
                self._keep_sheet(number, self._render(number))
            else:
                self._keep_thumbnail(number, self._render_thumbnail(number))

    def _keep_sheet(self, number: int, page: Still | UserError) -> None:
        with self._changed:
            pages = {**self._sheets, number: page}
            self._sheets = {likely: pages[likely] for likely in self._likely() if likely in pages}

    def _keep_thumbnail(self, number: int, rgb: Array) -> None:
        with self._changed:
            self._thumbnails[number] = rgb
            with suppress(ValueError):
                self._asked.remove(number)
            if len(self._thumbnails) > MOST_THUMBNAILS:
                del self._thumbnails[next(iter(self._thumbnails))]

    def _render(self, number: int) -> Still | UserError:
        try:
            return Still.of_rgb(self._deck.render(number, self._size))
        except UserError as error:
            return UserError(*error.args)  # without the traceback, which holds the decoder's memory

    def _render_thumbnail(self, number: int) -> Array:
        if 1 <= number <= self.count:
            with suppress(UserError):
                return self._deck.render(self._firsts[number] - 1, THUMBNAIL_SIZE)
        return np.full((*THUMBNAIL_SIZE[::-1], 3), PLAIN, np.uint8)
