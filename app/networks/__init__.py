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
    wanted, own = [weights.SELFIE, weights.FACE, weights.PORTRAIT], weights.chosen_folder(models)
    if own and weights.PORTRAIT.fault(own) == "missing":  # a folder that was filled for 0.1.0
        wanted.pop()
    selfie, face, *portrait = (LiteNetwork(weights.fetch(one, models)) for one in wanted)
    return Networks(selfie, face, next(iter(portrait), None))


def fetch_matting(models: Path | None, backend: Backend) -> MattingNetwork:
    """Load Robust Video Matting, downloading it on first use. It blocks."""
    model = weights.fetch(weights.RVM, models)
    if backend.name == "cpu":
        return Rvm(model)
    from app.networks.rvm_kernels import RvmKernels  # it needs the CUDA extras

    return RvmKernels(model)


def fetch_networks(models: Path | None, backend: Backend) -> Networks:
    """All that the best quality needs."""
    return replace(fetch_light(models), matting=fetch_matting(models, backend))
