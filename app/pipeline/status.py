"""How a session is doing."""

from dataclasses import dataclass
from pathlib import Path

from segmentation.matte import Cue


@dataclass(frozen=True)
class Status:
    source_name: str
    stand_in: bool  # the demo is playing unasked, and stays off air
    camera_name: str  # what to pick in the call; empty while off air
    idle: bool  # nobody is looking, so the real camera is released
    away: bool  # the call sees the away card
    fps: float
    latency_ms: float  # from the source's frame to the end of `send`
    backend: str
    cues: frozenset[Cue]
    quality: str  # finest, best or light, as it runs; empty without a network
    network_device: str  # CPU, or the GPU's name
    compiled: float | None  # the share of the kernels, while they are being compiled
    scanning: bool
    scanned: bool
    scan_set_aside: bool  # it has not fitted for a while
    shared: str  # the title of the screen or window
    recording: Path | None
    paused: bool
    recorded_s: float
    level: float  # the microphone's recent peak, 0-1
    source_problem: str  # the session keeps trying
    camera_problem: str  # why it is off air
    problems: tuple[str, ...]  # all that is wrong, the gravest first

    @property
    def on_air(self) -> bool:
        return bool(self.camera_name)
