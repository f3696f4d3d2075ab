"""Compiles ahead the kernels that a change of look will need, so that none stalls a call."""

import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numba.core import event

from app.pipeline.processor import Processor
from app.settings import Settings
from gpu_kernels.backend import BackendName, open_backend
from segmentation.frame import DepthCamera, Frame, Lens
from segmentation.networks import Networks

SIZE = 128, 72  # a kernel is compiled for its arguments' types, whatever their size
FRAMES_A_LOOK = 2  # the first frame of all takes a path of its own
LOOKS: tuple[dict[str, Any], ...] = (
    {},
    {"background": "blur"},
    {"layout": "bubble", "opacity": 0.8, "pointer": True, "gestures": True},
    {"layout": "left", "background": "blur", "auto_frame": True},
    {"depth": False},
)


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
    def __init__(self, backend: str) -> None:
        self._compilations = Compilations()
        event.register("numba:compile", self._compilations)
        self._networks: Networks | None = None
        self._looks = self._play(cast(BackendName, backend))
        self._cold = False

    @property
    def compiled(self) -> int | None:
        """How many kernels so far, while any are being compiled, here or for a live frame."""
        return self._compilations.done if self._cold or self._compilations.depth else None

    def advance(self, networks: Networks | None) -> bool:
        """Play one look. True if it had to be compiled: the next should then follow at once.

        With a warm cache the looks thus slip in between the first frames, and delay none.
        """
        before, self._networks = self._compilations.done, networks
        self._cold = next(self._looks, False) and self._compilations.done > before
        return self._cold

    def close(self) -> None:
        event.unregister("numba:compile", self._compilations)
        self._looks = iter(())

    def _play(self, backend: BackendName) -> Iterator[bool]:
        try:
            with closing(Processor(open_backend(backend), SIZE, live=False)) as processor:
                frames = _frames()
                for look in LOOKS:
                    processor.segmenter.networks = self._networks
                    for _ in range(FRAMES_A_LOOK):
                        processor.process(next(frames), Settings(**look))
                    yield True
        except Exception:  # if it matters, a live frame will meet it too, and report it
            logging.getLogger(__name__).exception("Could not compile ahead")


def compile_ahead(backend: str = "cpu", networks: Networks | None = None) -> None:
    """Fill the kernel cache as a first start does."""
    with closing(Rehearsal(backend)) as rehearsal:
        for _ in LOOKS:
            rehearsal.advance(networks)


def _frames() -> Iterator[Frame]:
    """A bust before a wall, with depth by turns aligned and raw."""
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    bust = (np.hypot(x - 64, y - 24) < 11) | (np.hypot(x - 64, y - 72) < 36)
    color = np.where(bust[..., None], (200, 150, 120), (70, 90, 110)).astype(np.uint8)
    lens = Lens.usual(*SIZE)
    frame = Frame(color, 0.0, lens, np.where(bust, 800, 2500).astype(np.uint16))
    raw = DepthCamera(lens, tuple(np.eye(3).flat), (0.0, 0.0, 0.0))
    for index in range(len(LOOKS) * FRAMES_A_LOOK):
        yield replace(frame, time_s=index / 30, depth_camera=raw if index % 2 else None)
