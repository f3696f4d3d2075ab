"""Opens the window, or says what Qt lacks."""

from typing import Any


def open_window(overrides: dict[str, Any]) -> int:
    from app.ui.main import open_window

    return open_window(overrides)
