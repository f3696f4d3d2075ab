"""Runs the matting network beside the frames, so that none waits for it."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from statistics import median
from time import perf_counter

from app.networks.rvm import Rvm
from gpu_kernels.backend import Array, Backend
from segmentation.person.networks import Answer

JUDGED_ANSWERS = 12
SLOW_SHARE = 0.8  # of its period: it would take a core that the call needs, and still be stale


class Threaded:
    def __init__(self, network: Rvm) -> None:
        self._network, self.period_s = network, network.period_s
        self._thread = ThreadPoolExecutor(1, "network")
        self._times_s: deque[float] = deque(maxlen=JUDGED_ANSWERS)
        self.error: Exception | None = None

    @property
    def is_slow(self) -> bool:
        times_s = self._times_s.copy()
        return len(times_s) == JUDGED_ANSWERS and median(times_s) > SLOW_SHARE * self.period_s

    def ask(self, backend: Backend, rgb: Array, state: object, restart: bool) -> Future[Answer]:
        state = None if restart else state
        return self._thread.submit(self._answer, rgb.copy(), state, perf_counter())

    def forgive(self) -> None:
        self._times_s.clear()

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _answer(self, rgb: Array, state: object, asked_s: float) -> Answer:
        try:
            answer = self._network.answer(rgb, state)
        except Exception as error:
            self.error = error
            raise
        self._times_s.append(perf_counter() - asked_s)
        return answer
