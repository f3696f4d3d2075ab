"""Compiles ahead the kernels that a change of setting will need, so that none stalls a call."""

import logging
from dataclasses import replace

import numpy as np
from numba.core import event

from app.stage.warm_up import warm_up
from gpu_kernels.backend import Backend, open_backend
from segmentation.frame import DepthCamera, Frame, Lens
from segmentation.networks import Networks
from segmentation.segmenter import Segmenter
from segmentation.tuning import Tuning

SIZE = 128, 72  # a kernel is compiled for its arguments' types, whatever their size


def _cut_out(backend: Backend, networks: Networks | None) -> None:
    """A bust before a wall, as each kind of camera delivers it."""
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    bust = (np.hypot(x - 64, y - 24) < 11) | (np.hypot(x - 64, y - 72) < 36)
    color = np.where(bust[..., None], (200, 150, 120), (70, 90, 110)).astype(np.uint8)
    aligned = Frame(color, 0.0, Lens.usual(*SIZE), np.where(bust, 800, 2500).astype(np.uint16))
    raw = replace(aligned, depth_camera=DepthCamera(aligned.lens, tuple(np.eye(3).flat), (0, 0, 0)))
    segmenter = Segmenter(backend)
    segmenter.networks = networks
    for number, frame in enumerate((aligned, raw, replace(aligned, depth=None))):
        segmenter.segment(replace(frame, time_s=number / 30), Tuning())


def _compose(backend: Backend, _: Networks | None) -> None:
    warm_up(backend)


ACTS = _cut_out, _compose


class Compilations(event.Listener):  # type: ignore[misc]
    """Counts the kernels that Numba compiles, leaving out their helpers and its cache's hits."""

    def __init__(self) -> None:
        self.done = self.depth = 0

    def on_start(self, _: object) -> None:
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1
        self.done += self.depth == 0


class Rehearsal:
    def __init__(self) -> None:
        self._compilations, self._acts, self._cold = Compilations(), list(ACTS), False
        event.register("numba:compile", self._compilations)

    @property
    def compiled(self) -> int | None:
        """How many kernels so far, while any are being compiled, here or for a live frame."""
        return self._compilations.done if self._cold or self._compilations.depth else None

    def advance(self, backend: str, networks: Networks | None) -> bool:
        """Play one act. True if it had to be compiled: the next should then follow at once.

        With a warm cache, the acts thus slip in between the first frames.
        """
        before = self._compilations.done
        if self._acts:
            try:  # on a back end of its own, which shares no buffer with the live one
                self._acts.pop(0)(open_backend("cpu" if backend == "cpu" else "cuda"), networks)
            except Exception:  # if it matters, a live frame will meet it too, and report it
                logging.getLogger(__name__).exception("Could not compile ahead")
        self._cold = self._compilations.done > before
        return self._cold

    def close(self) -> None:
        event.unregister("numba:compile", self._compilations)


def compile_ahead(networks: Networks | None = None) -> None:
    """Fill the CPU's kernel cache as a first start does."""
    for act in ACTS:
        act(open_backend("cpu"), networks)
