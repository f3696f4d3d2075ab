"""The pointer, and turning the page by hand."""

from typing import NamedTuple


class Gesture(NamedTuple):
    """A raised hand that may turn the page. Its place is 0-1 across and down the output."""

    x: float
    y: float
    radius: float  # in output heights
    progress: float  # 1/3: seen and open; 2/3: closed; 1: opened again, and the page has turned
