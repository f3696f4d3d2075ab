"""What the threads of a session share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING

from app.outputs.virtual_camera import sendable_size
from app.picture import Picture
from app.settings import Settings
from app.stage.props import Props
from gpu_kernels.backend import Array

if TYPE_CHECKING:
    from app.pipeline.inspection import View

# The output thread calls it with the result, and the segmentation thread with a view in RGB.
Preview = Callable[[Picture | Array], None]


@dataclass
class Controls:
    """Each field is replaced whole, so no thread needs a lock to read it."""

    settings: Settings
    clock: Callable[[], float]
    on_air_wanted: bool = False
    on_air_size: tuple[int, int] | None = None  # the open virtual camera's
    watched: bool = True  # by a call
    preview: Preview | None = None  # None while no window is visible
    view: View | None = None
    frozen: bool = False  # the view keeps to one frame
    recording: bool = False  # or paused
    recording_size: tuple[int, int] | None = None  # from its first picture on
    metering: bool = False  # the microphone's level is in view
    screen_clear_s: float = -inf  # from when on no notes, and no view of the room, are on it
    props: Props = field(default_factory=Props)

    @property
    def idle(self) -> bool:
        """Nobody would see a picture."""
        return not (self.preview or self.recording or (self.on_air_wanted and self.watched))

    def output_size(self, source_size: tuple[int, int]) -> tuple[int, int]:
        fixed = self.on_air_size or self.recording_size
        return fixed or sendable_size(self.settings.size or widescreen(source_size))


def widescreen(source_size: tuple[int, int]) -> tuple[int, int]:
    """The largest 16:9 that the source fills, and at least 720p, so that slides can be read."""
    steps = max(min(source_size[0] // 32, source_size[1] // 18), 40)
    return 32 * steps, 18 * steps
