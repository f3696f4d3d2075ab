"""Parity with the CPU, then the times, on a bare GPU server: python -m benchmarks.gpu

It plays the demo without the network, so it needs no Qt, LiteRT, camera library or data.
"""

import argparse
from contextlib import closing
from itertools import islice
from time import perf_counter

import numpy as np

from app.pipeline.processor import Processor
from app.settings import Settings
from app.sources.demo import Demo
from gpu_kernels.backend import Backend, BackendError, open_backend
from segmentation.frame import Frame
from tests.kernels import tour

SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
WARM_UP, REPEATS = 10, 20


def demo(size: tuple[int, int], count: int) -> list[Frame]:
    return list(islice(Demo("demo", Settings(size=size)).frames(), count))


def pictures(backend: Backend, frames: list[Frame]) -> list[np.ndarray]:
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        return [processor.process(frame, Settings())[0].i420.copy() for frame in frames]


def agrees(backend: Backend) -> bool:
    frames, verdicts = demo(SIZES["720p"], WARM_UP), []
    for name, play in {
        "fusion, tiny": tour.tour_fusion,
        "other methods, tiny": tour.tour_methods,
        "fusion, 720p": lambda launcher: pictures(launcher, frames),
    }.items():
        verdicts.append(all(map(tour.alike, list(play(backend)), list(play(open_backend("cpu"))))))
        print(f"{name:24}{'as on the CPU' if verdicts[-1] else 'DIFFERS from the CPU'}")
    return all(verdicts)


def frame_ms(backend: Backend, frames: list[Frame], settings: Settings) -> float:
    """From the frame on the host to the picture on the host."""
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        for frame in frames[:WARM_UP]:
            processor.process(frame, settings)
        start_s = perf_counter()
        for frame in frames[WARM_UP:]:
            processor.process(frame, settings)
        return 1000 * (perf_counter() - start_s) / (len(frames) - WARM_UP)


def kernels_ms(backend: Backend, frames: list[Frame]) -> float:
    """One frame's launches, again and again, with no transfer and none of the host's work."""
    run, launches, token, times_ms = backend.run, [], backend.zeros((1, 1)), []
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        backend.run = lambda *args, **tiles: (launches.append((args, tiles)), run(*args, **tiles))
        for frame in frames:
            launches.clear()
            processor.process(frame, Settings())
        backend.run = run
        for _ in range(5):  # from the third time on, they are a graph
            start_s = perf_counter()
            for args, tiles in launches * REPEATS:
                run(*args, **tiles)
            if backend.name == "cuda":  # so far, they have only been queued
                start_s = perf_counter()
            backend.download(token)
            times_ms.append(1000 * (perf_counter() - start_s) / REPEATS)
    return min(times_ms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--frames", type=int, default=50)
    args = parser.parse_args()
    try:
        backend = open_backend(args.backend)
    except BackendError as error:
        raise SystemExit(str(error)) from None
    agreed = agrees(backend)
    for name, size in SIZES.items():
        frames = demo(size, WARM_UP + args.frames)
        if name == "720p":
            print(f"{'720p, kernels alone':24}{kernels_ms(backend, frames):6.2f} ms")
        for method in ("fusion", "gmm", "pbas") if name == "1080p" else ("fusion",):
            time_ms = frame_ms(backend, frames, Settings(method=method))
            print(f"{f'{name}, {method}':24}{time_ms:6.2f} ms", flush=True)
    raise SystemExit(not agreed)


if __name__ == "__main__":
    main()
