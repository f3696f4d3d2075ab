"""Where a frame's time goes."""

from collections import defaultdict
from time import perf_counter


class Stopwatch:
    def __init__(self) -> None:
        self.totals_s: defaultdict[str, float] = defaultdict(float)
        self.start()

    def start(self) -> None:
        self._last = perf_counter()

    def lap(self, step: str) -> None:
        """Charge the time since the last lap to `step`."""
        now = perf_counter()
        self.totals_s[step] += now - self._last
        self._last = now
