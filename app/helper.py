"""Work in a process of its own: what may crash, needs a main thread, or should use another core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

_environment_lock = threading.Lock()


class Helper:
    """Calls a function, named as `module:function` so that only the helper need import it."""

    def __init__(self, function: str, *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(
            target=self._main, args=(far_end, function, arguments), daemon=True
        )
        with far_end, _safe_path():
            self._process.start()

    def result(self, patience_s: float) -> Any:
        """What the function returns or raises. Else TimeoutError, or ChildProcessError."""
        try:
            is_done = self._pipe.poll(patience_s)
            outcome = self._pipe.recv() if is_done else TimeoutError("it did not finish")
        except (EOFError, OSError):
            self._process.join()
            outcome = ChildProcessError(f"it ended with status {self._process.exitcode}")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    @staticmethod
    def _main(pipe: "Connection[Any, Any]", function: str, arguments: tuple[object, ...]) -> None:
        _detach()
        pipe.send(_outcome(lambda: resolve_name(function)(*arguments)))


class Server(Helper):
    """Makes an object, named as `module:Class`, and calls its methods until it is closed."""

    def call(self, method: str, arguments: tuple[object, ...], patience_s: float) -> Any:
        self._pipe.send((method, arguments))
        return self.result(patience_s)

    @staticmethod
    def _main(pipe: "Connection[Any, Any]", function: str, arguments: tuple[object, ...]) -> None:
        _detach()
        made = cache(lambda: resolve_name(function)(*arguments))

        def answer(method: str, given: tuple[object, ...]) -> object:
            return getattr(made(), method)(*given)

        while True:  # until the pipe breaks
            pipe.send(_outcome(partial(answer, *pipe.recv())))


@contextmanager
def _safe_path() -> Iterator[None]:
    """Or a new interpreter would look in the current folder first, and run a stray random.py."""
    with _environment_lock:
        before = os.environ.get("PYTHONSAFEPATH", "")  # Python takes an empty one for none
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            os.environ["PYTHONSAFEPATH"] = before


def _detach() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which ends this
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):  # libraries chatter, and the parent's output may be JSON
        os.dup2(nowhere, stream)


def _outcome(work: Callable[[], object]) -> object:
    try:
        return work()
    except Exception as error:
        return error
