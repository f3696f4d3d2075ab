"""Standard error, which the commands' own lines share with the chatter of C++ libraries."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_lock = threading.Lock()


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
