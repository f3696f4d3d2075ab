"""All that stands behind the speaker: the background, and the page in front of it."""

from collections.abc import Hashable
from threading import Lock
from time import monotonic
from typing import NamedTuple

import cv2

from app.errors import UserError
from app.picture import Picture
from app.settings import Settings
from app.stage.backgrounds import BLUR, Background, is_instant, open_background
from app.stage.geometry import NOWHERE, WHOLE, Rect, Size, fitted
from app.stage.ink import Inker
from app.stage.layout import shows_page, slide_room
from app.stage.loader import Loader
from app.stage.props import Props
from app.stage.slides import DeckFile, Slides
from app.stage.still import PLAIN, Still
from gpu_kernels.planes import planes_of


class Scene(NamedTuple):
    background: Still
    page: Still | None
    blur: bool  # the room, blurred, takes the background's place behind a speaker

    def page_rect(self, room: Rect) -> Rect:
        """Where the page lies on the output; empty if there is none."""
        if self.page is None:
            return NOWHERE
        columns, rows = self.background.size
        width, height = fitted(self.page.size, (room.width * columns, room.height * rows))
        return Rect.around(*room.centre, width / columns, height / rows)

    def picture(self, room: Rect, sharp: bool = True) -> Picture:
        """With the page letterboxed in `room`."""
        if self.page is None:
            return Picture(self.background.i420)
        if self.page.size == self.background.size and room == WHOLE:
            return Picture(self.page.i420)
        canvas = planes_of(i420 := self.background.i420.copy())
        rows, columns = canvas.y.shape
        width, height = fitted(self.page.size, (room.width * columns, room.height * rows))
        x, y = room.centre
        left, top = (
            2 * int(max(at, 0) / 2) for at in (x * columns - width / 2, y * rows - height / 2)
        )
        method = cv2.INTER_AREA if sharp else cv2.INTER_LINEAR
        for plane, target, step in zip(self.page.planes, canvas, (1, 2, 2), strict=True):
            part = target[top // step :, left // step :][: height // step, : width // step]
            cv2.resize(plane, part.shape[::-1], part, interpolation=method)
        return Picture(i420)


class Scenery:
    """Any thread may ask for the scene. Live, nothing here waits, and what was good stays."""

    def __init__(self, size: Size, live: bool) -> None:
        self._size, self._live, self._lock = size, live, Lock()
        self._backgrounds: Loader[str, Background] = Loader(self._open_background, live)
        self._decks = Loader(self._open_slides, live)
        self._scene = Scene(Still.of_color(PLAIN, size), None, False)
        self._color, self._page_number, self._asked_s = "", 1, monotonic()
        self._stopped: tuple[Background | None, str] = None, ""  # a video that broke off, and why
        self._page_problem, self._page_due = "", False
        self._slide: tuple[Still, Hashable] | None = None  # the last that was ready, and its ink
        self._inker, self._black = Inker(), Still.of_color((0, 0, 0), size)
        self.slides: Slides | None = None
        self.props = Props()

    @property
    def problem(self) -> str:
        stopped, why = self._stopped
        video_problem = why if stopped is self._backgrounds.current else ""
        return (
            self._decks.problem or self._page_problem or self._backgrounds.problem or video_problem
        )

    @property
    def loading(self) -> bool:
        return self._backgrounds.loading or self._decks.loading or self._page_due

    def scene(self, settings: Settings, step_s: float) -> Scene:
        """A video moves on by `step_s`; live, it follows the clock. Unseen, it rests."""
        with self._lock:
            if self._live:
                step_s, self._asked_s = monotonic() - self._asked_s, monotonic()
            page = self._page(settings)
            covered = page and page.size == self._size and slide_room(settings) == WHOLE
            background = self._background(settings.background, 0 if covered else step_s)
            blur = self._color == BLUR and page is None
            self._scene = Scene(background, page, blur)
            return self._scene

    def close(self) -> None:
        self._backgrounds.close()
        self._decks.close()

    def _background(self, name: str, step_s: float) -> Still:
        shown = self._scene.background
        if is_instant(name):
            self._backgrounds.get(None)
            changed, self._color = name != self._color, name
            return self._open_background(name).advance(0) if changed else shown
        background = self._backgrounds.get(name)
        if background is None:
            return shown
        self._color = ""
        try:
            return background.advance(step_s)
        except UserError as error:
            self._stopped = background, self._told(error)
            return shown

    def _page(self, settings: Settings) -> Still | None:
        """A share takes the slide's place even while it has no picture."""
        self._turn(settings)
        shared, ink = self.props.shared, self.props.ink
        if not shows_page(settings):
            return None
        if settings.blank and (settings.share or self._slide):
            return self._black
        if settings.share:
            if shared is None or shared.share != settings.share:
                return None
            return self._inker.inked(shared.picture, ink.on(shared.share), shared.region)
        return self._slide and self._inker.inked(self._slide[0], ink.on(self._slide[1]), WHOLE)

    def _turn(self, settings: Settings) -> None:
        self._page_number = settings.page
        file = DeckFile(settings.slides, settings.notes) if settings.slides else None
        self.slides = self._decks.get(file)
        page, problem = None, ""
        try:
            page = self.slides.page(settings.page, settings.step) if self.slides else None
        except UserError as error:
            problem = self._told(error)
        self._page_problem, self._page_due = problem, bool(self.slides and not (page or problem))
        if self.slides is None:
            self._slide = None
        elif page:
            self._slide = page, (self.slides.path, settings.page)

    def _told(self, error: UserError) -> str:
        if not self._live:
            raise error
        return str(error)

    def _open_background(self, name: str) -> Background:
        return open_background(name, self._size, self._live)

    def _open_slides(self, file: DeckFile) -> Slides:
        return Slides(file, self._size, self._page_number, self._live)
