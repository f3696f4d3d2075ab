"""What segmentation delivers."""

from dataclasses import dataclass
from enum import StrEnum

from gpu_kernels.backend import Array
from gpu_kernels.planes import Planes
from segmentation.grid import Grid


class Cue(StrEnum):
    DEPTH = "depth"
    NETWORK = "network"
    SCAN = "room scan"  # only while it fits the room
    STEREO = "stereo"


@dataclass(frozen=True)
class Head:
    x: float  # 0-1 across the frame
    y: float  # 0-1 down it
    radius: float  # half its width, in frame heights
    depth_m: float  # 0 if not measured


@dataclass(frozen=True)
class Matte:
    """Valid until the next frame is segmented. An odd frame has grown by a row or a column."""

    # On the back end, at full resolution. Where alpha is between 0 and 255, `foreground` is the
    # speaker's own colour, the room's taken out; everywhere else it is the camera's picture.
    foreground: Planes
    alpha: Array  # uint8
    # On the host, on the coarse grid.
    grid: Grid
    speaker: Array  # uint8, 1 in the speaker's cells
    heads: tuple[Head, ...] = ()  # of the people shown, the one followed longest first
    cues: frozenset[Cue] = frozenset()
    lacking: str = ""  # what the method needs, when it can show nobody for want of it
    is_kept: bool = False  # nothing has moved, so `speaker` and `heads` are the last frame's
