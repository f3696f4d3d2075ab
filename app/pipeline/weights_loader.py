"""Fetches the networks on a thread, while the app already works from depth."""

import threading
from pathlib import Path

from app.pipeline.worker import explain
from segmentation.networks import Networks

RETRY_S = 60.0


class WeightsLoader:
    """For one folder. A download that fails is tried again until `close`."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.networks: Networks | None = None
        self.problem = ""
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._fetch, name="weights", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()

    def _fetch(self) -> None:
        while self.networks is None and not self._closed.is_set():
            try:
                from app.weights import fetch_networks

                self.networks, self.problem = fetch_networks(self.folder), ""
            except Exception as error:
                self.problem = explain(error)
                self._closed.wait(RETRY_S)
