"""The standard streams. The commands' own lines share stderr with the chatter of C++ libraries."""

import ctypes
import io
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ERROR_BOX = 0x10  # MB_ICONERROR

_lock = threading.Lock()


def prepare_streams() -> Callable[[str], object]:
    """Make them safe to write to, and return the way to tell of a fault that ends the program."""
    if sys.platform == "win32":
        if sys.stderr is None:  # started with no console, as from the Start menu
            nowhere = os.open(os.devnull, os.O_RDWR)
            for descriptor in range(3):
                os.dup2(nowhere, descriptor)
            sys.stdout = sys.stderr = os.fdopen(2, "w", encoding="utf-8", errors="replace")
            return lambda line: ctypes.windll.user32.MessageBoxW(None, line, "Downstage", ERROR_BOX)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # a pipe's code page lacks most letters
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return say


def say(line: str) -> None:
    with _lock, suppress(OSError):  # the terminal may have been closed
        print(line, file=sys.stderr, flush=True)


@contextmanager
def hushed() -> Iterator[None]:
    """Discards what is written meanwhile. `say` waits, so that none of its lines is lost."""
    with _lock, Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(2)) as stderr:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)
