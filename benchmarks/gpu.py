"""Parity with the CPU, then the times, on a bare GPU server: python -m benchmarks.gpu

It tries both paths: the kernels on CUDA, and the matting network on WebGPU. It plays the demo, so
it needs no Qt, camera library or data. What lacks a driver, a package or the weights is left out.
"""

import argparse
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from time import perf_counter

import numpy as np

from app.errors import UserError
from app.networks import devices, fetch_light, weights
from app.networks.gpu import processor_time_s
from app.pipeline.processor import Processor
from app.settings import Settings
from app.sources.demo import Demo
from gpu_kernels.backend import Backend, BackendError, open_backend
from segmentation.frame import Frame
from segmentation.person.networks import FINEST_PIXELS, MattingNetwork, Networks
from tests.kernels import tour
from tests.networks.published import GPU_ERROR, error_of

SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
WARM_UP = 20


def demo(size: tuple[int, int], count: int) -> list[Frame]:
    return list(islice(Demo("demo", Settings(size=size)).frames(), count))


def pictures(frames: list[Frame], backend: Backend) -> list[np.ndarray]:
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        return [processor.process(frame, Settings())[0].i420.copy() for frame in frames]


def report(name: str, is_alike: bool) -> bool:
    print(f"{name:24}{'as on the CPU' if is_alike else 'DIFFERS from the CPU'}", flush=True)
    return is_alike


def kernels_agree(backend: Backend) -> bool:
    checks: dict[str, Callable] = {
        "fusion, tiny": tour.tour_fusion,
        "other methods, tiny": tour.tour_methods,
        "fusion, 720p": partial(pictures, demo(SIZES["720p"], 10)),
    }
    cpu = open_backend("cpu")
    verdicts = [
        report(name, all(map(tour.alike, list(play(backend)), list(play(cpu)))))
        for name, play in checks.items()
    ]
    return all(verdicts)


def network_on_gpu() -> tuple[MattingNetwork | None, bool]:
    """With whether it agrees with the published file."""
    try:
        model = weights.fetch(weights.RVM, None)
        network = devices.open_gpu(model, "gpu")
    except UserError as error:
        print(f"{'matting network':24}not run: {error}")
        return None, True
    print(f"{'network device':24}{network.device}")
    return network, report("matting network", error_of(network, model) < GPU_ERROR)


def qualities(matting: MattingNetwork | None) -> dict[str, Networks | None]:
    found: dict[str, Networks | None] = {"no network": None}
    try:
        found["light"] = light = fetch_light(None)
    except (UserError, ImportError) as error:
        print(f"{'networks':24}not run: {error}")
        return found
    if matting:
        found["best"] = replace(light, matting=matting)
        found["finest"] = replace(light, matting=matting, matting_pixels=FINEST_PIXELS)
    return found


def timed(backend: Backend, frames: list[Frame], method: str, networks: Networks | None) -> str:
    """From the frame on the host to the picture on the host."""
    with closing(Processor(backend, frames[0].size, live=False)) as processor:
        processor.segmenter.networks, settings, times_ms = networks, Settings(method=method), []
        for frame in frames[:WARM_UP]:
            processor.process(frame, settings)
        processor.stopwatch.totals_s.clear()
        before_s = processor_time_s(networks)
        for frame in frames[WARM_UP:]:
            start_s = perf_counter()
            processor.process(frame, settings)
            times_ms.append(1000 * (perf_counter() - start_s))
        cpu_ms = 1000 * (processor_time_s(networks) - before_s) / len(times_ms)
        steps = processor.stopwatch.totals_s.items()
        parts = ", ".join(f"{step} {1000 * s / len(times_ms):.2f}" for step, s in steps)
        p99_ms = np.percentile(times_ms, 99)
        return f"{np.mean(times_ms):6.2f} ms, p99 {p99_ms:5.2f}, processor {cpu_ms:5.2f} ({parts})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--frames", type=int, default=90)
    args = parser.parse_args()
    matting, agreed = network_on_gpu()
    try:
        backend = open_backend(args.backend)
    except BackendError as error:
        print(f"{'kernels':24}not run: {error}")
        backend = open_backend("cpu")
    agreed &= kernels_agree(backend)
    networks = qualities(matting)
    for name, size in SIZES.items():
        frames = demo(size, WARM_UP + args.frames)
        rows = [(quality, "fusion", chosen) for quality, chosen in networks.items()]
        rows += [(method, method, None) for method in ("gmm", "pbas") if name == "1080p"]
        for label, method, chosen in rows:
            print(f"{f'{name}, {label}':24}{timed(backend, frames, method, chosen)}", flush=True)
    raise SystemExit(not agreed)


if __name__ == "__main__":
    main()
