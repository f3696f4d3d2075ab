"""What a method needs beyond the plain install."""

from functools import cache
from importlib.util import find_spec

from app import cures
from segmentation.methods import METHODS

GET_GRAPH_CUT = (
    "With a C++ compiler at hand, run "
    + cures.command('uv tool install --reinstall --python 3.14 ".[graph-cut]"')
    + " in Downstage's folder."
)


def missing_for(method: str) -> str:
    """Why the method can't run, and the cure; nothing if it can."""
    if METHODS[method].graph_cut and not has_graph_cut():
        return f"The method {method} needs PyMaxflow. {GET_GRAPH_CUT}"
    return ""


@cache
def has_graph_cut() -> bool:
    return find_spec("maxflow") is not None
