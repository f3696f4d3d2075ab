"""Plays the demo on the GPU and on the CPU, and gives the verdict for `app.backends`."""

from contextlib import closing
from itertools import islice
from time import perf_counter

import numpy as np

from app.pipeline.processor import Processor
from app.settings import Settings
from app.sources.demo import Demo
from app.trials import Verdict
from gpu_kernels.backend import Array, Backend, open_backend
from segmentation.frame import Frame

FRAMES, WARM_UP = 40, 10
# Rounding may tip a threshold here and there.
MEAN_LEVELS, WRONG_LEVELS, WRONG_FRACTION = 0.3, 16, 0.003


def play(backend: Backend, frames: list[Frame]) -> tuple[Array, float]:
    """Return the first picture, and the milliseconds that a frame takes."""
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        times_s = []
        first = processor.process(frames[0], Settings())[0].i420.copy()
        for frame in frames[1:]:
            start_s = perf_counter()
            processor.process(frame, Settings())
            times_s.append(perf_counter() - start_s)
    return first, 1000 * float(np.mean(times_s[WARM_UP:]))


def judge(gpu: Backend, cpu: Backend) -> Verdict:
    frames = list(islice(Demo("demo", Settings()).frames(), FRAMES))
    ours, gpu_ms = play(gpu, frames)
    theirs, cpu_ms = play(cpu, frames)
    off = np.abs(ours.astype(int) - theirs)
    if off.mean() > MEAN_LEVELS or (off > WRONG_LEVELS).mean() > WRONG_FRACTION:
        return Verdict(False, "It did not make the CPU's picture.")
    times = f"It made the CPU's picture, in {gpu_ms:.1f} ms against {cpu_ms:.1f}."
    return Verdict(gpu_ms < cpu_ms, times)


def judge_gpu() -> Verdict:
    return judge(open_backend("cuda"), open_backend("cpu"))
