"""One frame, as every method is given it."""

from dataclasses import dataclass

from segmentation.background.comparison import Comparison
from segmentation.depth.surfaces import Surfaces
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue
from segmentation.person.detector import Detection


@dataclass(frozen=True)
class Observation:
    frame: Frame
    grid: Grid
    surfaces: Surfaces | None  # None without depth
    room: Comparison
    detection: Detection | None  # None without the person network
    cues: frozenset[Cue]
    interval_s: float  # since the last one: a frame in which nothing has moved is not observed
    click: tuple[float, float] | None  # where the user has pointed, 0-1 each way

    @property
    def scanned(self) -> bool:
        return Cue.SCAN in self.cues
