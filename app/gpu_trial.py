"""Plays the demo on the GPU and on the CPU, and gives the verdict for `app.backends`."""

from contextlib import closing, suppress
from itertools import islice
from time import perf_counter

import numpy as np

from app.backends import Verdict
from app.errors import UserError
from app.networks import fetch_networks
from app.pipeline.processor import Processor
from app.settings import Settings
from app.sources.demo import Demo
from gpu_kernels.backend import Array, Backend, open_backend
from segmentation.frame import Frame
from segmentation.person.networks import Networks

FRAMES, WARM_UP = 40, 10
# Rounding may tip a threshold here and there. The network has 8 bits on the CPU, and 32 on a GPU.
MEAN_LEVELS, WRONG_LEVELS, WRONG_SHARE = 0.3, 16, 0.003


def play(backend: Backend, frames: list[Frame], networks: Networks | None) -> tuple[Array, float]:
    """Return the first picture, and the milliseconds that a frame takes."""
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        processor.segmenter.networks, times_s = networks, []
        first = processor.process(frames[0], Settings())[0].i420.copy()
        for frame in frames[1:]:
            start_s = perf_counter()
            processor.process(frame, Settings())
            times_s.append(perf_counter() - start_s)
    return first, 1000 * float(np.mean(times_s[WARM_UP:]))


def judge(gpu: Backend, cpu: Backend) -> Verdict:
    frames = list(islice(Demo("demo", Settings()).frames(), FRAMES))
    results = [[play(backend, frames, None)] for backend in (gpu, cpu)]
    with suppress(UserError):  # without the weights, the kernels alone are judged
        for backend, own in zip((gpu, cpu), results, strict=True):
            own.append(play(backend, frames, fetch_networks(None, backend)))
    for (ours, _), (theirs, _) in zip(*results, strict=False):
        off = np.abs(ours.astype(int) - theirs)
        if off.mean() > MEAN_LEVELS or (off > WRONG_LEVELS).mean() > WRONG_SHARE:
            return Verdict(False, "It did not make the CPU's picture.")
    gpu_ms, cpu_ms = (own[-1][1] for own in results)
    times = f"It made the CPU's picture, in {gpu_ms:.1f} ms against {cpu_ms:.1f}."
    return Verdict(gpu_ms < cpu_ms, times)


def judge_gpu() -> Verdict:
    return judge(open_backend("cuda"), open_backend("cpu"))
