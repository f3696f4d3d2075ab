"""Screen capture on Wayland, Windows and macOS, by Qt Multimedia in a process of its own.

Qt needs a process's main thread, which `downstage run` has other uses for.
"""

import multiprocessing
import os
from typing import Any, cast

from app.errors import UserError
from app.helper import Helper
from app.sharing.desktop import Desktop, Surface
from gpu_kernels.backend import Array

PATIENCE_S = 60.0  # the system may be asking the user for permission


def connect() -> Desktop:
    return QtDesktop()


class QtDesktop:
    """It is its own grabber, of the surface opened last."""

    def __init__(self) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        with far_end:
            self._helper = Helper(f"{__name__}:_serve", far_end)

    def surfaces(self) -> list[Surface]:
        return cast(list[Surface], self._ask("surfaces"))

    def thumbnails(self, surfaces: list[Surface]) -> list[Array | None]:
        return [cast(Array | None, self._ask("thumbnail", surface)) for surface in surfaces]

    def open(self, surface: Surface) -> QtDesktop:
        self._ask("open", surface)
        return self

    def grab(self) -> Array | None:
        return cast(Array | None, self._ask("grab"))

    def close(self) -> None:
        self._pipe.close()
        self._helper.close()

    def _ask(self, *request: object) -> object:
        try:
            self._pipe.send(request)
            if not self._pipe.poll(PATIENCE_S):
                raise TimeoutError
            answer = self._pipe.recv()
        except OSError, EOFError:
            raise UserError(
                "The screen can't be captured. Allow Downstage to record it, and share it again."
            ) from None
        if isinstance(answer, UserError):
            raise answer
        return answer


def _serve(pipe: Any) -> None:
    os.environ["QT_LOGGING_RULES"] = "qt.multimedia*=false"  # it chatters as it loads
    try:
        from app.sharing.qt_helper import serve
    except ImportError as error:
        pipe.recv()
        pipe.send(UserError(f"Sharing lacks a library ({error}). Install the package that has it."))
    else:
        serve(pipe)
