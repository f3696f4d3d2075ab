"""Fetches the networks on threads while the app already works, and chooses the quality."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from app.pipeline.worker import explain
from app.settings import Quality
from gpu_kernels.backend import Backend
from segmentation.person.networks import MattingNetwork, Networks

if TYPE_CHECKING:
    from app.networks.threaded import Threaded

RETRY_S = 60.0
SLOW_FOR_S = 120.0  # whatever kept the machine busy may have ended by then
TOO_SLOW = (
    "This computer can't keep up with the best quality at the moment, so the light one is in use."
)
LOADING = "The best quality is loading. Until then, the light one is in use."
LOADING_FROM_S = 3.0  # a start from the disk is not worth a message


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


class WeightsLoader:
    """For one folder. The matting network is not fetched before a quality asks for it."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.networks: Networks | None = None
        self._closed, self._stepped_down = threading.Event(), ""
        self._light = Fetch(self._fetch_light, self._closed)
        self._matting: dict[Backend, Fetch[MattingNetwork]] = {}
        self._threaded: Threaded | None = None
        self._slow_until_s = 0.0

    @property
    def problem(self) -> str:
        return self._light.problem or self._stepped_down

    def choose(self, quality: Quality, backend: Backend) -> None:
        """Bring `networks` up to date for the next frame."""
        light, matting, self._stepped_down = self._light.result, None, ""
        if light and quality != "light":
            if backend not in self._matting:
                self._matting = {backend: Fetch(lambda: self._fetch_matting(backend), self._closed)}
            self._stepped_down = self._why_not(self._matting[backend], quality)
            matting = None if self._stepped_down else self._matting[backend].result
        self.networks = light and replace(light, matting=matting)

    def close(self) -> None:
        self._closed.set()
        if self._threaded:
            self._threaded.close()

    def _why_not(self, fetch: Fetch[MattingNetwork], quality: Quality) -> str:
        threaded, now = self._threaded, monotonic()
        if fetch.result is None:
            return fetch.problem or LOADING * (now - fetch.started_s > LOADING_FROM_S)
        if not threaded or fetch.result is not threaded:
            return ""
        if threaded.error:
            return f"The best quality is off. {explain(threaded.error)}"
        if threaded.is_slow:
            threaded.forgive()
            self._slow_until_s = now + SLOW_FOR_S
        return TOO_SLOW * (quality == "auto" and now < self._slow_until_s)

    def _fetch_light(self) -> Networks:
        from app.networks import fetch_light

        return fetch_light(self.folder)

    def _fetch_matting(self, backend: Backend) -> MattingNetwork:
        from app.networks import fetch_matting
        from app.networks.rvm import Rvm
        from app.networks.threaded import Threaded

        network = fetch_matting(self.folder, backend)
        if not isinstance(network, Rvm):  # on a GPU it is quick enough to be waited for
            return network
        if self._threaded:
            self._threaded.close()
        self._threaded = Threaded(network)
        return self._threaded
