"""A thread that takes one short step after another."""

import logging
import threading
from abc import ABC, abstractmethod

from app.errors import UserError

UNTIL_WOKEN_S = 60.0


class Worker(ABC):
    """All waiting lies between the steps, so a test can take them by hand, in any order."""

    def __init__(self, name: str) -> None:
        self.problem = ""
        self._woken = threading.Event()
        self.stopping = False
        # A daemon: a driver that hangs must not keep the program from ending.
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    @abstractmethod
    def step(self) -> float:
        """Do what is due and return the seconds to rest. It never raises."""

    @abstractmethod
    def close(self) -> None:
        """Let go of everything, on the worker's own thread."""

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.stopping = True
        self.wake()

    def join(self, timeout_s: float) -> None:
        self._thread.join(timeout_s)

    def report(self, error: Exception) -> None:
        """Make `error` the problem, and log it once however often it comes back."""
        problem = explain(error)
        if problem != self.problem:
            trace = None if isinstance(error, UserError) else error
            logging.getLogger(__name__).warning("%s", problem, exc_info=trace)
        self.problem = problem

    def _run(self) -> None:
        while True:
            self._woken.clear()
            if self.stopping:
                return self.close()
            self._woken.wait(self.step())


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    cause = str(error).strip().partition("\n")[0][:160]
    return f"Something went wrong ({type(error).__name__}: {cause}). The log has the details."
