"""What every source offers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from app.errors import UserError
from app.settings import LARGEST_SIDE_PX, SMALLEST_SIDE_PX, Settings
from segmentation.frame import Frame

SIZE_CURE = f"Resize it so that each side has {SMALLEST_SIDE_PX} to {LARGEST_SIDE_PX} pixels."


class Source(Protocol):
    """Opening one, or reading from it, raises UserError to say what is wrong."""

    name: str  # for people
    key: str  # the same whenever this camera is plugged in; its room scan is saved under it
    size: tuple[int, int]
    fps: float
    count: int | None = None  # of frames; None if it has no end or does not say
    live: bool = False  # a camera keeps its own time; the others deliver as fast as they are read
    notice: str = ""  # why it works less well than it could
    sound: Path | None = None  # a file whose sound goes with the frames
    aligned: bool = False  # set it to be given no raw depth, which costs a RealSense 4 ms a frame

    def frames(self) -> Iterator[Frame]:
        """Every frame, from the first. A camera that stops raises within about a second."""

    def raw_frames(self) -> Iterator[Frame]:
        """The same, decoded but not yet `developed`, so that `bench` can time that."""
        return self.frames()

    def developed(self, raw: Frame) -> Frame:
        return raw

    def adjust(self, settings: Settings) -> None:
        """Apply exposure, white balance and mains frequency, if the source has them."""
        return

    def close(self) -> None:
        return


@dataclass(frozen=True)
class Camera:
    """One that is plugged in."""

    spec: str  # for open_source
    name: str
    kind: Literal["realsense", "webcam"]
    problem: str = ""  # what is plain without opening it, and the cure


def checked_size(size: tuple[int, int], name: object) -> tuple[int, int]:
    if min(size) < SMALLEST_SIDE_PX or max(size) > LARGEST_SIDE_PX:
        raise UserError(f"{name} is {size[0]}x{size[1]}. {SIZE_CURE}")
    return size


def camera_mode(settings: Settings) -> tuple[tuple[int, int], float]:
    """The size and rate to ask a camera for: 720p at 30, or more if the output has more."""
    size = (1920, 1080) if settings.size and settings.size[1] > 720 else (1280, 720)
    return size, max(settings.fps or 0, 30.0)
