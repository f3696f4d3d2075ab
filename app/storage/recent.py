"""The decks that were open last, each where it was left."""

from pathlib import Path

from pydantic import BaseModel, Field

from app.settings import Notes
from app.storage.document import Document

MOST_DECKS = 8


class Bookmark(BaseModel, frozen=True):
    """Its fields are the settings that bring it back."""

    slides: Path
    page: int = Field(ge=1)
    notes: Notes


class RecentDecks:
    def __init__(self) -> None:
        self.document = Document("recent", list[Bookmark], [])

    def add(self, bookmark: Bookmark) -> None:
        self.document.update(lambda stored: with_first(bookmark, stored))


def with_first(bookmark: Bookmark, others: list[Bookmark]) -> list[Bookmark]:
    return [bookmark, *(one for one in others if one.slides != bookmark.slides)][:MOST_DECKS]
