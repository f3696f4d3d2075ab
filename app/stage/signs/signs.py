"""Which signs are up, and where."""

from functools import partial
from pathlib import Path

from app.picture import Picture
from app.settings import Settings
from app.stage.geometry import Size
from app.stage.layout import stands_left
from app.stage.loader import Loader
from app.stage.signs import artwork
from app.stage.signs.artwork import Sprite, Words
from app.stage.still import Still

MARGIN = 0.035  # of the output's shorter side


class Signs:
    """Live, they are drawn in the background, and any thread may ask for the card."""

    def __init__(self, size: Size, live: bool) -> None:
        self._size, self._plain = size, Picture.plain(size)
        self._tag: Loader[Words, Sprite] = Loader(partial(artwork.draw_tag, size=size), live)
        self._logo: Loader[Path, Sprite] = Loader(partial(artwork.draw_logo, size=size), live)
        self._words: Loader[Words, Still] = Loader(partial(artwork.draw_words, size=size), live)
        self._picture: Loader[Path, Still] = Loader(partial(artwork.draw_picture, size=size), live)
        self._loaders = self._tag, self._logo, self._words, self._picture
        self._card = self._plain

    @property
    def problem(self) -> str:
        return next((loader.problem for loader in self._loaders if loader.problem), "")

    @property
    def loading(self) -> bool:
        return any(loader.loading for loader in self._loaders)

    def corners(self, settings: Settings) -> list[tuple[Sprite, int, int]]:
        """Each with its top and left, in even pixels, on the side away from the speaker."""
        self._picture.get(settings.away_picture)  # a bad file is told before the user has left
        lines = settings.name, settings.title
        tag = self._tag.get(Words(lines) if any(lines) else None)
        width, height = self._size
        margin, placed = 2 * int(MARGIN * min(self._size) / 2), []
        for sprite in filter(None, (tag, self._logo.get(settings.logo))):
            rows, columns = sprite.planes.y.shape
            top = height - margin - rows if sprite is tag else margin
            left = width - margin - columns if stands_left(settings) else margin
            if min(top, left) >= 0 and top + rows <= height and left + columns <= width:
                placed.append((sprite, top, left))
        return placed

    def card(self, settings: Settings) -> Picture:
        """The user's picture, or else their words. It is plain until one of them is ready."""
        still = self._picture.get(settings.away_picture)
        if not (still or self._picture.loading):
            still = self._words.get(Words((settings.away_text,)))
        if still and still.i420 is not self._card.i420:
            self._card = Picture(still.i420)
        return self._card if still else self._plain

    def close(self) -> None:
        for loader in self._loaders:
            loader.close()
