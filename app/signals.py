"""The ways in which the system asks a program to end. Each must let it close everything."""

import ctypes
import signal
import sys
import time
from collections.abc import Callable
from functools import cache

NAMES = "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"  # no system has all of them
CONSOLE_CLOSE, LOGOFF, SHUTDOWN = 2, 5, 6  # Windows' console events
GRACE_S = 5.0  # as long as Windows waits for a closed console's programs


def on_request_to_end(end: Callable[[], object]) -> None:
    """Call `end` on the main thread. A signal that is being ignored, as under nohup, stays so."""
    asked = False

    def hear(number: int, _: object) -> None:
        nonlocal asked
        # A closing terminal hangs up twice, and the second must not cut the tidying short.
        repeated, asked = asked and signal.Signals(number).name == "SIGHUP", True
        if not repeated:
            end()

    for name in NAMES:
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, hear)
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_console_handler(), True)


def on_console_event(event: int) -> bool:
    """Windows calls this on a thread of its own, and ends the process when it returns."""
    if event not in (CONSOLE_CLOSE, LOGOFF, SHUTDOWN):
        return False
    signal.raise_signal(signal.SIGTERM)
    time.sleep(GRACE_S)
    return True


@cache  # Windows keeps only its address
def _console_handler() -> object:
    return ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_console_event)
