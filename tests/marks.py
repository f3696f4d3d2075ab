"""Reasons to skip a test on a system."""

import sys

import pytest

from tests.conftest import WINE


def _not_on_windows(reason):
    return pytest.mark.skipif(sys.platform == "win32", reason=reason)


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has what it tests")
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows, or Wine")
with_any_name = _not_on_windows("Windows forbids the name")
with_links = _not_on_windows("symbolic links need a privilege on Windows, and Wine lacks them")
with_posix_signals = _not_on_windows("it sends POSIX signals; tests/windows has the console's")


def wine_lacks(what):
    return pytest.mark.skipif(WINE, reason=f"Wine lacks {what}")
