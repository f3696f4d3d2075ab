"""The networks: their weights, and the runtimes that run them."""

from dataclasses import replace
from pathlib import Path

from app.networks import weights
from app.networks.mediapipe import LiteNetwork
from segmentation.person.networks import Networks


def fetch_light(models: Path | None) -> Networks:
    """Load MediaPipe's networks, downloading them on first use. It blocks."""
    return Networks(
        selfie=LiteNetwork(weights.fetch(weights.SELFIE, models)),
        face=LiteNetwork(weights.fetch(weights.FACE, models)),
        portrait=LiteNetwork(weights.fetch(weights.PORTRAIT, models)),
    )


def fetch_networks(models: Path | None) -> Networks:
    """All that the best quality needs, on the CPU."""
    from app.networks.rvm import Rvm  # it brings Numba, which the GPU's processes do without

    return replace(fetch_light(models), matting=Rvm(weights.fetch(weights.RVM, models)))
