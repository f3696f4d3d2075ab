"""The networks: their weights, and the runtimes that run them."""

from dataclasses import replace
from pathlib import Path

from app.networks import weights
from app.networks.mediapipe import LiteNetwork
from app.networks.rvm import Rvm
from gpu_kernels.backend import Backend
from segmentation.person.networks import MattingNetwork, Networks


def fetch_light(models: Path | None) -> Networks:
    """Load MediaPipe's networks, downloading them on first use. It blocks."""
    return Networks(
        selfie=LiteNetwork(weights.fetch(weights.SELFIE, models)),
        face=LiteNetwork(weights.fetch(weights.FACE, models)),
        portrait=LiteNetwork(weights.fetch(weights.PORTRAIT, models)),
    )


def fetch_matting(models: Path | None, backend: Backend, threads: int = 1) -> MattingNetwork:
    """Load Robust Video Matting, downloading it on first use. It blocks."""
    model = weights.fetch(weights.RVM, models)
    if backend.name == "cpu":
        return Rvm(model, threads)
    from app.networks.rvm_kernels import RvmKernels  # it needs the CUDA extras

    return RvmKernels(model, backend)


def fetch_networks(models: Path | None, backend: Backend) -> Networks:
    """All that the best quality needs."""
    return replace(fetch_light(models), matting=fetch_matting(models, backend))
