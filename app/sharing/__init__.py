"""Screens and windows, to stand behind the speaker."""

import os
import sys
from importlib import import_module
from typing import cast

from app.errors import UserError
from app.sharing.desktop import Desktop


def open_desktop() -> Desktop:
    """Qt's own X11 capture has no cursor, and shows whatever lies over a window."""
    x11 = sys.platform == "linux" and not os.environ.get("WAYLAND_DISPLAY")
    if x11 and not os.environ.get("DISPLAY"):
        raise UserError("There is no screen to share. Start Downstage from a desktop.")
    return cast(Desktop, import_module("app.sharing.x11" if x11 else "app.sharing.qt").connect())
