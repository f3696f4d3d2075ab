"""Fetches the networks on threads while the app already works, and chooses among them."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from time import monotonic, perf_counter

import numpy as np

from app.memory import give_back
from app.pipeline.pace import SMALL_PIXELS, Gear, Pace, first_gear
from app.pipeline.worker import explain
from app.settings import NetworkDevice, Quality
from gpu_kernels.backend import Array
from segmentation.person.networks import (
    BEST_PIXELS,
    FINEST_PIXELS,
    Inference,
    MattingNetwork,
    Networks,
)

RETRY_S = 60.0
CALL_FPS = 30.0  # of a faster camera, it is better to drop frames than to lose quality
TOO_SLOW = (
    "This computer can't keep up with the best quality at the moment, so the light one is in use."
)
LOADING = "The best quality is loading. Until then, the light one is in use."
LOADING_S = 3.0  # a start from the disk is not worth a message
GPU_FAILED = "The GPU failed, so the CPU has taken over the person network."


class Fetch[T]:
    """Tried again until it works, or until `closed` is set."""

    def __init__(self, fetch: Callable[[], T], closed: threading.Event) -> None:
        self.result: T | None = None
        self.problem, self.started_s = "", monotonic()
        threading.Thread(
            target=self._run, args=(fetch, closed), name="weights", daemon=True
        ).start()

    def _run(self, fetch: Callable[[], T], closed: threading.Event) -> None:
        while not closed.is_set():
            try:
                self.result, self.problem = fetch(), ""
                return
            except Exception as error:
                self.problem = explain(error)
                closed.wait(RETRY_S)


class Watched:
    """A matting network whose times and failure are noted."""

    def __init__(self, network: MattingNetwork, sizes: Sequence[int]) -> None:
        from segmentation.person.crop import ASPECTS, input_shape

        self._network, self.device = network, network.device
        self.took_s: float | None = None  # by the last answer, until it is collected
        self.error: Exception | None = None
        for shape in (input_shape(aspect, pixels) for pixels in sizes for aspect in ASPECTS):
            network.infer(np.zeros((*shape, 3), np.float32), [])  # a shape's first picture is slow
            give_back()

    def infer(self, rgb: Array, state: Sequence[Array]) -> Inference:
        start_s = perf_counter()
        try:
            inference = self._network.infer(rgb, state)
        except Exception as error:
            logging.getLogger(__name__).warning("The network failed", exc_info=error)
            self.error = error
            raise
        self.took_s = perf_counter() - start_s
        return inference


class WeightsLoader:
    """For one folder. The matting network is not fetched before a quality asks for it."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.networks: Networks | None = None
        self._closed, self._stepped_down = threading.Event(), ""
        self._light = Fetch(self._fetch_light, self._closed)
        self._on_cpu: dict[int, Fetch[Watched]] = {}  # by the number of threads
        self._on_gpu: dict[NetworkDevice, Fetch[Watched | None]] = {}
        self._processes = ExitStack()
        self._paces: dict[tuple[Quality, bool], Pace] = {}

    @property
    def problem(self) -> str:
        return self._light.problem or self._stepped_down

    def choose(self, quality: Quality, device: NetworkDevice, fps: float) -> None:
        """Bring `networks` up to date for the next frame."""
        networks, problem = self._light.result, ""
        if networks and quality != "light":
            networks, problem = self._with_matting(networks, quality, device, fps)
        self.networks, self._stepped_down = networks, problem

    def close(self) -> None:
        self._closed.set()
        self._processes.close()

    def _with_matting(
        self, light: Networks, quality: Quality, device: NetworkDevice, fps: float
    ) -> tuple[Networks, str]:
        """With what keeps it from the quality and the device that were asked for."""
        first = self._cpu(first_gear(quality, on_gpu=False))
        if first.result is None:
            return light, first.problem or LOADING * (monotonic() - first.started_s > LOADING_S)
        gpu, problem = self._gpu(device)
        if (pace := self._paces.get((quality, bool(gpu)))) is None:
            pace = self._paces[quality, bool(gpu)] = Pace(quality, bool(gpu))
        gear = pace.gear(1 / min(fps, CALL_FPS), monotonic())
        if not gear.pixels:
            return light, TOO_SLOW
        in_gear = gpu or self._cpu(gear).result
        if in_gear and in_gear.took_s:
            pace.times_s.append(in_gear.took_s)
            in_gear.took_s = None
        matting = in_gear or first.result
        if matting.error:
            return light, f"The best quality is off. {explain(matting.error)}"
        return replace(light, matting=matting, matting_pixels=gear.pixels), problem

    def _cpu(self, gear: Gear) -> Fetch[Watched]:
        if gear.threads not in self._on_cpu:
            self._on_cpu[gear.threads] = Fetch(lambda: self._fetch_for_cpu(gear), self._closed)
        return self._on_cpu[gear.threads]

    def _gpu(self, device: NetworkDevice) -> tuple[Watched | None, str]:
        """The network, once it is ready there, or else what is wrong."""
        if device not in self._on_gpu:
            self._on_gpu[device] = Fetch(lambda: self._fetch_for_gpu(device), self._closed)
        fetch = self._on_gpu[device]
        if fetch.result and fetch.result.error:
            return None, GPU_FAILED
        return fetch.result, fetch.problem

    def _fetch_light(self) -> Networks:
        from app.networks import fetch_light

        return fetch_light(self.folder)

    def _fetch_for_cpu(self, gear: Gear) -> Watched:
        from app.networks import weights
        from app.networks.rvm import Rvm

        return Watched(Rvm(weights.fetch(weights.RVM, self.folder), gear.threads), [gear.pixels])

    def _fetch_for_gpu(self, device: NetworkDevice) -> Watched | None:
        from app.networks import devices, weights

        network = devices.open_gpu(weights.fetch(weights.RVM, self.folder), device)
        if network is None:
            return None
        self._processes.enter_context(closing(network))
        return Watched(network, [FINEST_PIXELS, BEST_PIXELS, SMALL_PIXELS])
