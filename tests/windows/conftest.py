"""What differs on Windows. `tests/windows/run` runs these under Wine."""

import sys

import pytest

from tests.cli.conftest import downstage  # noqa: F401


@pytest.fixture(autouse=True)
def windows_only():
    if sys.platform != "win32":
        pytest.skip("needs Windows, or Wine")
