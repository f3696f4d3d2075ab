"""Compiles ahead the kernels that a call will need, so that none stalls it.

Numba compiles on one core. On the first start, a second process takes the matting and the stage,
and this one finds them in the cache once it has done the rest.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from time import monotonic

import cv2
import numpy as np
from numba.core import event

from app.errors import UserError
from app.helper import Helper
from app.stage.warm_up import warm_up
from gpu_kernels.backend import Array, Backend, BackendName, open_backend
from gpu_kernels.cpu import CpuBackend
from gpu_kernels.fields import COLOR_FIELDS, FIELDS
from segmentation.background.model import Background
from segmentation.frame import DepthCamera, Frame, Lens
from segmentation.grid import Grid, Window
from segmentation.hands.limbs import steps_from_chest
from segmentation.intake import Intake
from segmentation.matting.fine import Fine
from segmentation.person.detector import Detection
from segmentation.person.networks import Inference, Networks
from segmentation.segmenter import Segmenter
from segmentation.tuning import Tuning

SIZE = 128, 72  # a kernel is compiled for its arguments' types, whatever their size
LULL_S = 0.5  # between two kernels of one spell of compiling
SECOND_PROCESS_S = 600.0
OWN_KERNELS = 31  # those that are not left to the second process


class Compilations(event.Listener):  # type: ignore[misc]
    """Counts the kernels that Numba compiles, leaving out their helpers and its cache's hits."""

    def __init__(self, stopping: Callable[[], bool]) -> None:
        self._stopping, self._done, self._depth, self._ended_s = stopping, 0, 0, -inf
        event.register("numba:compile", self)

    @property
    def progress(self) -> float | None:
        """The share that is done, while compiling goes on."""
        is_busy = self._depth or monotonic() - self._ended_s < LULL_S
        return min(self._done / OWN_KERNELS, 0.99) if is_busy else None

    def on_start(self, _: object) -> None:
        if self._depth == 0 and self._stopping():
            raise UserError("Downstage is closing.")  # and need not wait for the other kernels
        self._depth += 1

    def on_end(self, _: object) -> None:
        self._depth = max(self._depth - 1, 0)
        self._done, self._ended_s = self._done + (self._depth == 0), monotonic()

    def close(self) -> None:
        event.unregister("numba:compile", self)


class SecondProcess(event.Listener):  # type: ignore[misc]
    """Starts when the cache first misses."""

    def __init__(self, backend: BackendName) -> None:
        self._backend = backend
        self.process: Helper | None = None

    def on_start(self, _: object) -> None:
        self.process = self.process or Helper(f"{__name__}:compile_second_half", self._backend)

    def on_end(self, _: object) -> None:
        return


class Idle(CpuBackend):
    """Runs no kernel, so that only the host's functions are compiled."""

    def run(self, *_: object, **__: object) -> None:
        return


class Bust:
    """Stands in for every network."""

    input_shape = SIZE[::-1]
    device = "CPU"

    def __init__(self) -> None:
        y, x = np.mgrid[: SIZE[1], : SIZE[0]]
        self.alpha = (np.hypot(x - 64, y - 24) < 12) | (np.hypot((x - 64) * 1.5, y - 72) < 38)

    def __call__(self, rgb: Array) -> list[Array]:
        return [self.alpha[..., None].astype(np.float32), np.full((1, 1), -9.0)]

    def infer(self, rgb: Array, state: Sequence[Array]) -> Inference:
        alpha = cv2.resize(self(rgb)[0], rgb.shape[1::-1])
        return Inference(alpha, np.zeros((2, *alpha.shape), np.float32), [])


def compile_ahead(backend: BackendName = "cpu") -> None:
    """Run the default method and the whole stage on tiny frames, on back ends of their own."""
    second = SecondProcess(backend)
    try:
        with event.install_listener("numba:compile", second):
            launcher = open_backend(backend)
            _segment(Idle())
            _take(launcher)
        if second.process:
            # The event keeps the progress bar up. What the helper fails at is compiled below.
            with event.trigger_event("numba:compile"), suppress(Exception):
                second.process.result(SECOND_PROCESS_S)
    finally:
        if second.process:
            second.process.close()
    _segment(launcher)
    warm_up(launcher)


def compile_second_half(backend: BackendName) -> None:
    launcher = open_backend(backend)
    _matte(launcher)
    warm_up(launcher)


def _segment(backend: Backend) -> None:
    bust = Bust()
    color = np.where(bust.alpha[..., None], (200, 150, 120), (70, 90, 110)).astype(np.uint8)
    depth = np.where(bust.alpha, 800, 2500).astype(np.uint16)
    aligned = Frame(color, 0.0, Lens.usual(*SIZE), depth)
    raw = replace(aligned, depth_camera=DepthCamera(aligned.lens, tuple(np.eye(3).flat), (0, 0, 0)))
    dimmed, flat = replace(raw, color=color - color // 8), replace(aligned, depth=None)
    segmenter = Segmenter(backend)
    for number, frame in enumerate((aligned, raw, dimmed, dimmed, flat)):
        segmenter.networks = Networks(bust, bust, bust, bust) if number else None
        segmenter.segment(replace(frame, time_s=number / 3), Tuning())
    segmenter.segment(replace(flat, time_s=number / 3 + 0.01), Tuning())  # nothing has moved


def _take(backend: Backend) -> None:
    """The rest of this process's share."""
    intake = Intake(backend, SIZE)
    still = Frame(np.zeros((*SIZE[::-1], 3), np.uint8), 0.0, Lens.usual(*SIZE))
    Background(intake, [still])
    steps_from_chest(np.ones(SIZE, np.uint8), np.zeros(SIZE, np.float32), 0, 0)


def _matte(backend: Backend) -> None:
    intake = Intake(backend, SIZE)
    cells, fine = intake.grid_shape, Fine(intake, Background(intake, ()))
    fields = np.zeros((FIELDS - COLOR_FIELDS, *cells), np.float32)
    grid = Grid(np.zeros((3, *cells), np.float32), fields[0], 1.0, 0.0)
    bust, guide = Bust(), np.zeros((2, *cells), np.float32)
    detection = Detection(Networks(bust, bust, bust), fields[0], Window(0, 0, *cells), 1.0, guide)
    fine.refine(np.zeros((*cells, COLOR_FIELDS), np.float32), fields, detection, Tuning(), grid)
    backend.download(fine.alpha)
