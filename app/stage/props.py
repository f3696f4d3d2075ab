"""What a live talk puts on the stage, beyond its settings."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from app.settings import Settings
from app.stage.geometry import Rect
from app.stage.ink import Ink, Point
from app.stage.still import Still


class Shared(NamedTuple):
    share: str
    region: Rect
    picture: Still


@dataclass
class Props:
    """Each field is replaced whole, so no thread needs a lock to read it."""

    shared: Shared | None = None
    laser: Point | None = None  # 0-1 across and down the output
    ink: Ink = field(default_factory=Ink)


def inked_page(settings: Settings) -> Hashable:
    """What strokes belong to. A slide keeps them through its builds."""
    return settings.share or (settings.slides, settings.page)
