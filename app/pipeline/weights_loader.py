"""Fetches the networks on threads while the app already works, and chooses the quality."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import monotonic, perf_counter

import numpy as np

from app.pipeline.pace import Gear, Pace
from app.pipeline.worker import explain
from app.settings import Quality
from gpu_kernels.backend import Array, Backend
from segmentation.person.networks import Inference, MattingNetwork, Networks

RETRY_S = 60.0
CALL_FPS = 30.0  # of a faster camera, it is better to drop frames than to lose quality
TOO_SLOW = (
    "This computer can't keep up with the best quality at the moment, so the light one is in use."
)
LOADING = "The best quality is loading. Until then, the light one is in use."
LOADING_S = 3.0  # a start from the disk is not worth a message


class Fetch[T]:
    """Tried again until it works, or until `closed` is set."""

    def __init__(self, fetch: Callable[[], T], closed: threading.Event) -> None:
        self.result: T | None = None
        self.problem, self.started_s = "", monotonic()
        threading.Thread(
            target=self._run, args=(fetch, closed), name="weights", daemon=True
        ).start()

    def _run(self, fetch: Callable[[], T], closed: threading.Event) -> None:
        while self.result is None and not closed.is_set():
            try:
                self.result, self.problem = fetch(), ""
            except Exception as error:
                self.problem = explain(error)
                closed.wait(RETRY_S)


class Watched:
    """A matting network whose times and failure are noted."""

    def __init__(self, network: MattingNetwork) -> None:
        self._network = network
        self.times_s: deque[float] = deque(maxlen=1)
        self.error: Exception | None = None

    def infer(self, rgb: Array, state: list[Array]) -> Inference:
        start_s = perf_counter()
        try:
            inference = self._network.infer(rgb, state)
        except Exception as error:
            self.error = error
            raise
        self.times_s.append(perf_counter() - start_s)
        return inference


class WeightsLoader:
    """For one folder. The matting network is not fetched before a quality asks for it."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.networks: Networks | None = None
        self._closed, self._stepped_down = threading.Event(), ""
        self._light = Fetch(self._fetch_light, self._closed)
        self._matting: dict[tuple[str, int], Fetch[Watched]] = {}  # by back end and threads
        self._paces: dict[tuple[str, Quality], Pace] = {}

    @property
    def problem(self) -> str:
        return self._light.problem or self._stepped_down

    def choose(self, quality: Quality, backend: Backend, fps: float) -> None:
        """Bring `networks` up to date for the next frame."""
        networks, problem = self._light.result, ""
        if networks and quality != "light":
            networks, problem = self._with_matting(networks, quality, backend, fps)
        self.networks, self._stepped_down = networks, problem

    def close(self) -> None:
        self._closed.set()

    def _with_matting(
        self, light: Networks, quality: Quality, backend: Backend, fps: float
    ) -> tuple[Networks, str]:
        """With what keeps it from the quality that was asked for."""
        if (pace := self._paces.get((backend.name, quality))) is None:
            pace = self._paces[backend.name, quality] = Pace(quality, backend.name != "cpu")
        gear = pace.gear(1 / min(fps, CALL_FPS), monotonic())
        if not gear.pixels:
            return light, TOO_SLOW
        first = self._fetch(backend, gear._replace(threads=1))
        if (matting := self._fetch(backend, gear).result) is None:
            pace.times_s.clear()  # they would be another gear's
        if (matting := matting or first.result) is None:
            return light, first.problem or LOADING * (monotonic() - first.started_s > LOADING_S)
        if matting.error:
            return light, f"The best quality is off. {explain(matting.error)}"
        matting.times_s = pace.times_s
        return replace(light, matting=matting, matting_pixels=gear.pixels), ""

    def _fetch(self, backend: Backend, gear: Gear) -> Fetch[Watched]:
        if (key := (backend.name, gear.threads)) not in self._matting:
            self._matting[key] = Fetch(lambda: self._fetch_matting(backend, gear), self._closed)
        return self._matting[key]

    def _fetch_light(self) -> Networks:
        from app.networks import fetch_light

        return fetch_light(self.folder)

    def _fetch_matting(self, backend: Backend, gear: Gear) -> Watched:
        from app.networks import fetch_matting
        from segmentation.person.crop import ASPECTS, input_shape

        network = fetch_matting(self.folder, backend, gear.threads)
        if backend.name == "cpu":  # a GPU's kernels must stay on the segmentation thread
            for aspect in ASPECTS:  # the first picture of each shape is slow
                network.infer(np.zeros((*input_shape(aspect, gear.pixels), 3), np.float32), [])
        return Watched(network)
