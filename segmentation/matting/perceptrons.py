"""The fitted part of the matting: for each source of the prior, one small perceptron for cells and
one for quads. `fitting/matting.py` makes their weights."""

from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np

from gpu_kernels.backend import Array
from segmentation.person.detector import Detection

Prior = Literal["matting", "selfie", "silhouette"]
Stage = Literal["cells", "quads"]
Layers = list[Array]  # each has a row for each unit: its weights, and then its bias

WEIGHTS = files(__package__) / "perceptrons.npz"


def prior_of(detection: Detection | None) -> Prior:
    if detection is None:
        return "silhouette"
    return "selfie" if detection.guide is None else "matting"


@cache
def load(prior: Prior, stage: Stage) -> Layers:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        return [stored[name] for name in sorted(stored) if name.startswith(f"{prior} {stage}")]


def forward(layers: Layers, features: Array) -> list[Array]:
    """Take a column of features for each sample. Return every layer's input, then the outputs."""
    values = [features]
    for layer in layers:
        value = layer[:, :-1] @ values[-1]
        value += layer[:, -1:]
        values.append(value if layer is layers[-1] else np.maximum(value, 0, out=value))
    return values
