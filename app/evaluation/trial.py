"""Takes a recording through several methods at once, so that it is decoded only once."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2

from app.errors import UserError
from app.evaluation.score import Score
from app.evaluation.sheet import error_map
from app.extras import missing_for
from app.settings import Settings
from app.sources.clip import Clip
from app.sources.recording import Recording, numbered
from gpu_kernels.backend import Array, Backend
from segmentation.frame import Frame
from segmentation.person.networks import Networks
from segmentation.segmenter import Segmenter


class Trial:
    """One method on one recording."""

    def __init__(self) -> None:
        self.score = Score()
        self.lacking: str | None = None  # what it needed, if it could not run on a single frame
        self.worst: Array | None = None  # the error map of its worst frame
        self.worst_number, self._worst_levels = 0, -1

    def judge(self, frame: Frame, number: int, alpha: Array, truth: Array) -> None:
        levels_off = self.score.add(alpha, truth)
        if levels_off > self._worst_levels:
            self.worst, self.worst_number = error_map(frame.color, alpha, truth), number
            self._worst_levels = levels_off


class Runner:
    """Feeds a trial, and holds what is too large to keep after it."""

    def __init__(
        self, settings: Settings, backend: Backend, networks: Networks | None, scan: list[Frame]
    ) -> None:
        self.trial, self._tuning, self._backend = Trial(), settings.tuning, backend
        self._segmenter = Segmenter(backend)
        self._segmenter.networks = networks
        self._segmenter.use_scan(scan)

    def take(self, number: int, frame: Frame, truth: Array | None) -> None:
        if missing := missing_for(self._tuning.method):
            self.trial.lacking = missing
            return
        matte, trial = self._segmenter.segment(frame, self._tuning), self.trial
        if trial.lacking is None or not matte.lacking:
            trial.lacking = matte.lacking
        if truth is not None:
            alpha = self._backend.download(matte.alpha)[0][: len(truth), : truth.shape[1]]
            trial.judge(frame, number, alpha, truth)


class Labelled(Recording):
    """A recording with truth/."""

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder), Settings())
        self.folder, self._truth = folder, numbered(folder / "truth")
        if not self._truth.keys() & self._color.keys():
            raise UserError(
                f"{folder} has no truth to score against. Put 8-bit mattes in {folder / 'truth'}, "
                "numbered as the frames are."
            )

    def with_truth(self) -> Iterator[tuple[int, Frame, Array | None]]:
        with closing(Clip(self, None).frames_read_ahead()) as frames:
            for number, frame in zip(sorted(self._color), frames, strict=True):
                path = self._truth.get(number)
                yield number, frame, self._read(path, cv2.IMREAD_GRAYSCALE) if path else None
