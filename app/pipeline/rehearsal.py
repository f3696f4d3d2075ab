"""Compiles ahead the kernels that a change of setting will need, so that none stalls a call."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from time import monotonic

import numpy as np
from numba.core import event

from app.errors import UserError
from app.stage.warm_up import warm_up
from gpu_kernels.backend import BackendName, open_backend
from segmentation.frame import DepthCamera, Frame, Lens
from segmentation.person.networks import Networks
from segmentation.segmenter import Segmenter
from segmentation.tuning import Tuning

SIZE = 128, 72  # a kernel is compiled for its arguments' types, whatever their size
LULL_S = 0.5  # between two kernels of one spell of compiling


class Compilations(event.Listener):  # type: ignore[misc]
    """Counts the kernels that Numba compiles, leaving out their helpers and its cache's hits."""

    def __init__(self, stopping: Callable[[], bool]) -> None:
        self._stopping, self._done, self._depth, self._ended_s = stopping, 0, 0, -inf
        event.register("numba:compile", self)

    @property
    def progress(self) -> int | None:
        """How many so far, while compiling goes on."""
        return self._done if self._depth or monotonic() - self._ended_s < LULL_S else None

    def on_start(self, _: object) -> None:
        self._depth += 1
        if self._depth == 1 and self._stopping():
            raise UserError("Downstage is closing.")  # and need not wait for the other kernels

    def on_end(self, _: object) -> None:
        self._depth -= 1
        self._done, self._ended_s = self._done + (self._depth == 0), monotonic()

    def close(self) -> None:
        event.unregister("numba:compile", self)


def compile_ahead(backend: BackendName = "cpu", networks: Networks | None = None) -> None:
    """Run the default method and the whole stage on tiny frames, on a back end of their own."""
    launcher = open_backend(backend)
    warm_up(launcher)
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    bust = (np.hypot(x - 64, y - 24) < 12) | (np.hypot((x - 64) * 1.5, y - 72) < 38)
    color = np.where(bust[..., None], (200, 150, 120), (70, 90, 110)).astype(np.uint8)
    aligned = Frame(color, 0.0, Lens.usual(*SIZE), np.where(bust, 800, 2500).astype(np.uint16))
    raw = replace(aligned, depth_camera=DepthCamera(aligned.lens, tuple(np.eye(3).flat), (0, 0, 0)))
    dimmed, flat = replace(raw, color=color - color // 8), replace(aligned, depth=None)
    segmenter = Segmenter(launcher)
    for number, frame in enumerate((aligned, aligned, raw, raw, dimmed, dimmed, flat)):
        # The network joins late: it would not take this bust for a person.
        segmenter.networks = networks if number > 4 else None
        segmenter.segment(replace(frame, time_s=number / 3), Tuning())
