"""The table of methods. Light to import: a method's own file is loaded when it is chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    low: float
    high: float
    default: float


@dataclass(frozen=True)
class MethodInfo:
    location: str  # module.Class, in this package
    summary: str
    parameters: tuple[Parameter, ...] = ()


METHODS = {
    "fusion": MethodInfo("fusion.Fusion", "Depth, the person network and the learned room"),
}
