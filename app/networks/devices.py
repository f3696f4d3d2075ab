"""Chooses where the matting network runs."""

import logging
import os
from contextlib import closing
from importlib.metadata import version
from itertools import islice
from statistics import median
from time import perf_counter

import cv2
import numpy as np

from app.errors import UserError
from app.helper import Helper
from app.networks.adapters import ALLOW_SOFTWARE, Adapter
from app.networks.gpu import GpuRvm
from app.networks.rvm import Rvm
from app.settings import NetworkDevice, Settings
from app.sources.demo import Demo
from app.trials import Trial, Verdict
from gpu_kernels.backend import Array
from segmentation.person.crop import input_shape
from segmentation.person.networks import BEST_PIXELS, MattingNetwork

FINDING_S = 30.0
FRAMES = 12
MEAN_ERROR = 0.005  # of alpha: the network has 8 bits on the CPU, and 32 on a GPU
NO_GPU = "There is no GPU with a Vulkan, Direct3D 12 or Metal driver."


def open_gpu(model: bytes, choice: NetworkDevice) -> GpuRvm | None:
    """None if the CPU is to run the network. It waits for the trial, if one is due."""
    if choice == "cpu":
        return None
    adapter = adapter_at_hand()
    if choice == "auto":
        is_taken = adapter and verdict_on(adapter, model).takes_gpu
        return GpuRvm(model, adapter.name) if adapter and is_taken else None
    if adapter is None or (adapter.is_software and os.environ.get(ALLOW_SOFTWARE) != "1"):
        raise UserError(f"{NO_GPU} Install its driver, or use --network-device cpu.")
    return GpuRvm(model, adapter.name)


def adapter_at_hand() -> Adapter | None:
    try:
        with closing(Helper("app.networks.adapters:find_adapter")) as helper:
            adapter: Adapter | None = helper.result(FINDING_S)
    except Exception as error:  # the driver may also have crashed, or hung
        logging.getLogger(__name__).info("No GPU for the network: %s", error)
        return None
    return adapter


def verdict_on(adapter: Adapter, model: bytes) -> Verdict:
    if adapter.is_software:
        return Verdict(False, "It is a driver that computes on the processor.")

    def judge_gpu() -> Verdict:
        with closing(GpuRvm(model, adapter.name)) as gpu:
            return judge(gpu, Rvm(model))

    software = ", ".join(version(name) for name in ("onnxruntime", "onnxruntime-ep-webgpu"))
    return Trial("network-gpu", f"{adapter.name}, {adapter.driver}, {software}").verdict(judge_gpu)


def judge(gpu: MattingNetwork, cpu: MattingNetwork) -> Verdict:
    size = input_shape(16 / 9, BEST_PIXELS)[::-1]
    frames = islice(Demo("demo", Settings(size=size)).frames(), FRAMES)
    pictures = [cv2.resize(frame.color, size) / np.float32(255) for frame in frames]
    ours, gpu_ms = _play(gpu, pictures)
    theirs, cpu_ms = _play(cpu, pictures)
    if not abs(ours - theirs).mean((2, 3)).max() < MEAN_ERROR:  # a NaN fails too
        return Verdict(False, "It did not give the CPU's matte.")
    times = f"It gave the CPU's matte, in {gpu_ms:.1f} ms against {cpu_ms:.1f}."
    return Verdict(gpu_ms < cpu_ms, times)


def _play(network: MattingNetwork, pictures: list[Array]) -> tuple[Array, float]:
    """Return each picture's coarse and guided alpha, and the milliseconds that one takes."""
    alphas, times_s = [], []
    state = network.infer(pictures[0], []).state
    for rgb in pictures:
        start_s = perf_counter()
        alpha, (slope, offset), state = network.infer(rgb, state)
        times_s.append(perf_counter() - start_s)
        alphas.append([alpha, (slope * rgb.mean(2) + offset).clip(0, 1)])
    return np.array(alphas), 1000 * median(times_s)
