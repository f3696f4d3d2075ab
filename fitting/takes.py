"""A training clip as one of many cameras might have recorded it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from app.settings import Settings
from app.sources.recording import Recording
from gpu_kernels.backend import Array
from segmentation.frame import Frame

FRAMES = 42


class Take:
    """Real depth is worse aligned than the simulated sensor's, and real video more compressed."""

    def __init__(self, clip: Path, random: np.random.Generator) -> None:
        self.clip, self.is_real = clip, not (clip / "depth").exists()
        self._start = random.choice([0, 0, 18] if self.is_real else [0, 10, 30, 48])
        self._shift = random.normal(0, (0.015, 0.007)) * (random.random() < 0.5)  # frame heights
        self._farthest_mm = random.choice([65535, 65535, 65535, 1500])
        self._quality = 0 if self.is_real else random.choice([0, 0, 35, 60])
        self._is_mirrored = random.random() < 0.2

    def scan(self) -> list[Frame]:
        room = Recording(str(self.clip / "room"), Settings())
        return [self._worn(frame) for frame, _ in zip(room.frames(), range(8), strict=False)]

    def frames(self) -> Iterator[tuple[Frame, Array]]:
        """Each with its true alpha, 0-1."""
        for number, frame in enumerate(Recording(str(self.clip), Settings()).frames()):
            if number == self._start + FRAMES:
                return
            if number >= self._start:
                truth = cv2.imread(str(self.clip / f"truth/{number:06d}.png"), cv2.IMREAD_GRAYSCALE)
                yield self._worn(frame), self._mirrored(truth) / np.float32(255)

    def _worn(self, frame: Frame) -> Frame:
        color, depth = frame.color, frame.depth
        if self._quality:
            soft = cv2.GaussianBlur(color, (0, 0), len(color) / 900)
            packed = cv2.imencode(".jpg", soft, [cv2.IMWRITE_JPEG_QUALITY, self._quality])[1]
            color = cv2.imdecode(packed, cv2.IMREAD_COLOR)
        if depth is not None:
            move = np.column_stack([np.eye(2), self._shift * len(color)])
            depth = cv2.warpAffine(depth, move, frame.size, flags=cv2.INTER_NEAREST)
            depth = self._mirrored(depth * (depth < self._farthest_mm))
        return replace(frame, color=self._mirrored(color), depth=depth)

    def _mirrored(self, picture: Array) -> Array:
        return cv2.flip(picture, 1) if self._is_mirrored else picture
