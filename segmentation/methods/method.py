"""What every method offers."""

from importlib import import_module
from typing import Protocol

from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Matte
from segmentation.methods import METHODS
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench


class Method(Protocol):
    def __init__(self, bench: Workbench) -> None: ...

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        """The frame is on the workbench already. Without its input, return `bench.nobody`."""


def start_method(name: str, bench: Workbench) -> Method:
    module, _, class_name = METHODS[name].location.partition(".")
    kind: type[Method] = getattr(import_module(f"segmentation.methods.{module}"), class_name)
    return kind(bench)
