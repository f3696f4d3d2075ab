"""Parity with the CPU, then the times, on a bare GPU server: python -m benchmarks.gpu

It plays the demo, so it needs no Qt, camera library or data. Without the weights, LiteRT or onnx
it says so, and leaves out what needs them.
"""

import argparse
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import islice
from time import perf_counter

import numpy as np

from app.errors import UserError
from app.networks import fetch_light, fetch_networks, weights
from app.pipeline.processor import Processor
from app.settings import Settings
from app.sources.demo import Demo
from gpu_kernels.backend import Backend, BackendError, open_backend
from segmentation.frame import Frame
from segmentation.person.networks import Networks
from tests.kernels import tour

SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
WARM_UP = 20


def demo(size: tuple[int, int], count: int) -> list[Frame]:
    return list(islice(Demo("demo", Settings(size=size)).frames(), count))


def pictures(frames: list[Frame], backend: Backend) -> list[np.ndarray]:
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        return [processor.process(frame, Settings())[0].i420.copy() for frame in frames]


def agrees(backend: Backend) -> bool:
    checks: dict[str, Callable] = {
        "fusion, tiny": tour.tour_fusion,
        "other methods, tiny": tour.tour_methods,
        "fusion, 720p": partial(pictures, demo(SIZES["720p"], 10)),
        "matting network": lambda on: tour.tour_network(on, weights.fetch(weights.RVM, None)),
    }
    verdicts = []
    for name, play in checks.items():
        try:
            ours, theirs = list(play(backend)), list(play(open_backend("cpu")))
        except (UserError, ImportError) as error:
            print(f"{name:24}not run: {error}")
            continue
        verdicts.append(all(map(tour.alike, ours, theirs)))
        print(f"{name:24}{'as on the CPU' if verdicts[-1] else 'DIFFERS from the CPU'}", flush=True)
    return all(verdicts)


def qualities(backend: Backend) -> dict[str, Networks | None]:
    found: dict[str, Networks | None] = {"no network": None}
    try:
        found["light"] = fetch_light(None)
        found["best"] = fetch_networks(None, backend)
    except (UserError, ImportError) as error:
        print(f"{'networks':24}not run: {error}")
    return found


def timed(backend: Backend, frames: list[Frame], method: str, networks: Networks | None) -> str:
    """From the frame on the host to the picture on the host."""
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        processor.segmenter.networks, settings, times_ms = networks, Settings(method=method), []
        for frame in frames[:WARM_UP]:
            processor.process(frame, settings)
        processor.stopwatch.totals_s.clear()
        for frame in frames[WARM_UP:]:
            start_s = perf_counter()
            processor.process(frame, settings)
            times_ms.append(1000 * (perf_counter() - start_s))
        steps = processor.stopwatch.totals_s.items()
        shares = ", ".join(f"{step} {1000 * s / len(times_ms):.2f}" for step, s in steps)
        return f"{np.mean(times_ms):6.2f} ms, p99 {np.percentile(times_ms, 99):5.2f} ({shares})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--frames", type=int, default=90)
    args = parser.parse_args()
    try:
        backend = open_backend(args.backend)
    except BackendError as error:
        raise SystemExit(str(error)) from None
    agreed, networks = agrees(backend), qualities(backend)
    for name, size in SIZES.items():
        frames = demo(size, WARM_UP + args.frames)
        rows = [(quality, "fusion", chosen) for quality, chosen in networks.items()]
        rows += [(method, method, None) for method in ("gmm", "pbas") if name == "1080p"]
        for label, method, chosen in rows:
            print(f"{f'{name}, {label}':24}{timed(backend, frames, method, chosen)}", flush=True)
    raise SystemExit(not agreed)


if __name__ == "__main__":
    main()
