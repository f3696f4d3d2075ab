"""What every source offers."""

from collections.abc import Iterator
from typing import Protocol

from app.settings import Settings
from segmentation.frame import Frame


class Source(Protocol):
    """Opening one, or reading from it, raises UserError to say what is wrong."""

    name: str  # for people
    key: str  # the same whenever this camera is plugged in; its room scan is saved under it
    size: tuple[int, int]
    fps: float
    count: int | None  # of frames; None if it has no end or does not say
    live: bool  # a camera keeps its own time; the others deliver as fast as they are read

    def frames(self) -> Iterator[Frame]:
        """Every frame, from the first. A camera that stops raises within about a second."""

    def adjust(self, settings: Settings) -> None:
        """Apply exposure, white balance and mains frequency, if the source has them."""

    def close(self) -> None: ...
