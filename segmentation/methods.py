"""The table of methods. Light to import: a method's own file is loaded when it is chosen."""

from dataclasses import dataclass

from segmentation.tuning import Tuning


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    low: float
    high: float
    default: float
    written: str = "{:.3g}"


@dataclass(frozen=True)
class MethodInfo:
    location: str  # module.Class, in `segmentation`
    summary: str
    parameters: tuple[Parameter, ...] = ()
    graph_cut: bool = False  # it needs PyMaxflow, which is an extra
    rests: bool = False  # its verdicts hold for as long as the network's answer does


_COHERENCE = Parameter("coherence", "Spatial coherence", 0, 20, 6)
_LAYERED = _COHERENCE, Parameter("color", "Weight of colour", 0, 2, 0.5)

METHODS = {
    "fusion": MethodInfo(
        "fusion.Fusion", "The person network, depth and the learned room", rests=True
    ),
    "boucher": MethodInfo(
        "baselines.boucher.Boucher",
        "Depth, then local colour near the outline. Needs depth",
        (
            Parameter("zone", "Half-width of the zone, % of the height", 1, 9, 2),
            Parameter("stage", "Stage: 0 raw, 1 morphology, 2 colour, 3 fused", 0, 3, 3, "{:.0f}"),
        ),
    ),
    "gmm": MethodInfo(
        "baselines.gmm.Gmm",
        "Gaussian mixtures of each pixel's colour and depth. Best with a room scan",
        (
            Parameter("deviation", "Least deviation, in levels", 1, 11, 3),
            Parameter("rate", "Learning rate", 0, 0.02, 0.001),
        ),
    ),
    "pbas": MethodInfo(
        "baselines.pbas.Pbas",
        "Samples of each pixel's colour and depth. Best with a room scan",
        (
            Parameter("radius", "Least threshold, in levels", 4, 54, 18),
            Parameter("scale", "Threshold over the usual distance", 1, 11, 5),
        ),
    ),
    "range": MethodInfo(
        "baselines.range.Range",
        "Silhouettes of smoothly varying depth. Needs depth",
        (Parameter("step", "Step in depth that parts regions, in noises", 1, 11, 4),),
    ),
    "background-cut": MethodInfo(
        "baselines.background_cut.BackgroundCut",
        "A graph cut against the empty room. Needs a room scan",
        (_COHERENCE, Parameter("attenuation", "Attenuation of the room's edges", 0, 1, 1)),
        graph_cut=True,
    ),
    "temporal": MethodInfo(
        "baselines.temporal.Temporal",
        "A graph cut on motion, colour and the last two frames. Best with a room scan",
        (_COHERENCE, Parameter("color", "Weight of colour", 0, 2, 1)),
        graph_cut=True,
    ),
    "ldp": MethodInfo(
        "baselines.ldp.Ldp", "Layered dynamic programming. Needs a stereo camera", _LAYERED
    ),
    "lgc": MethodInfo(
        "baselines.lgc.Lgc", "Layered graph cut. Needs a stereo camera", _LAYERED, graph_cut=True
    ),
}


def parameters_of(tuning: Tuning) -> dict[str, float]:
    """All of the method's parameters, each within its range: a saved file may hold anything."""
    return {
        one.name: float(min(max(tuning.parameters.get(one.name, one.default), one.low), one.high))
        for one in METHODS[tuning.method].parameters
    }
