"""What Windows does not allow a file. On the other systems these change nothing."""

import ntpath
import sys
import time
from collections.abc import Callable
from pathlib import Path

from app.errors import UserError

HELD_S, RETRY_S = 2.0, 0.02


def check_name(path: Path) -> None:
    """Some names would not even fail: a:b.mp4 hides inside a file called a, and NUL is lost."""
    if sys.platform == "win32" and ntpath.isreserved(path):
        raise UserError(
            f'Windows does not allow the name {path}. Leave out < > : " | ? *, a dot or a space '
            "at the end, and devices' names such as CON and NUL."
        )


def patiently[T](use_file: Callable[[], T]) -> T:
    """An open file can't be replaced or deleted, and a virus scanner opens each for a moment."""
    deadline_s = time.monotonic() + HELD_S
    while True:
        try:
            return use_file()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline_s:
                raise
            time.sleep(RETRY_S)


def check_not_open(path: Path) -> None:
    """Renaming a file to its own name fails if, and only if, another program holds it."""
    if sys.platform == "win32" and path.is_file():
        try:
            patiently(lambda: path.rename(path))
        except PermissionError:
            raise UserError(
                f"Another program has {path} open. Close it there, or choose another name."
            ) from None
