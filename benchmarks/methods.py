"""Each method's time on one core, beside OpenCV's: python -m benchmarks.methods RECORDING

The recording needs room/, and right/ for the stereo methods. It is fitted to each size.
For the GPU: --backend cuda --sizes 1920x1080 --methods gmm pbas
"""

import argparse
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from app.networks import fetch_networks
from app.pipeline.processor import Processor
from app.settings import Settings
from app.sources.recording import Recording
from benchmarks.cores import use_one_core
from gpu_kernels.backend import open_backend
from segmentation.baselines.gmm import Mixtures
from segmentation.baselines.pbas import Samples
from segmentation.baselines.subtractor import Subtractor
from segmentation.frame import Frame, Lens
from segmentation.intake import Intake
from segmentation.methods import METHODS, parameters_of
from segmentation.tuning import Tuning

WARM_UP = 10
MODELS = {"gmm": Mixtures, "pbas": Samples}
PEERS = {"MOG2": cv2.createBackgroundSubtractorMOG2, "KNN": cv2.createBackgroundSubtractorKNN}


def load(folder: Path, size: tuple[int, int]) -> list[Frame]:
    recording = Recording(str(folder), Settings())
    scale = max(size[0] / recording.size[0], size[1] / recording.size[1])
    left, top = (scale * np.array(recording.size) - size) / 2
    move = np.array([[scale, 0, -left], [0, scale, -top]])

    def fitted(picture, interpolation=cv2.INTER_LINEAR):
        return None if picture is None else cv2.warpAffine(picture, move, size, flags=interpolation)

    return [
        replace(
            frame,
            color=fitted(frame.color),
            depth=fitted(frame.depth, cv2.INTER_NEAREST),
            right=fitted(frame.right),
            lens=Lens(scale * frame.lens.fx, scale * frame.lens.fy, size[0] / 2, size[1] / 2),
        )
        for frame in recording.frames()
    ]


def time_ms(step: Callable[[Frame], object], frames: list[Frame]) -> list[float]:
    times = []
    for frame in frames:
        start = perf_counter()
        step(frame)
        times.append(1000 * (perf_counter() - start))
    return times[WARM_UP:]


def whole(settings: Settings, room: list[Frame], frames: list[Frame]) -> list[float]:
    """From the decoded frame to the finished picture. No times if the method lacks its input."""
    with closing(Processor(open_backend(settings.backend), frames[0].size, False)) as processor:
        processor.segmenter.networks = fetch_networks(None)
        processor.segmenter.use_scan(room)
        if processor.process(frames[0], settings)[1].lacking:
            return []
        return time_ms(lambda frame: processor.process(frame, settings), frames[1:])


def subtraction(method: str, backend: str, room: list[Frame], frames: list[Frame]) -> list[float]:
    """What the peers do: from the decoded frame to a mask, with every pixel free to learn."""
    intake, parameters = (
        Intake(open_backend(backend), frames[0].size),
        parameters_of(Tuning(method)),
    )
    subtractor, everywhere = (
        Subtractor(intake, MODELS[method]),
        np.ones(intake.grid_shape, np.uint8),
    )
    subtractor.scan(room, parameters)

    def step(frame: Frame) -> None:
        subtractor.foreground(intake.take(frame, use_depth=True))
        subtractor.learn(everywhere, parameters, 1 / 30, 0.0)

    return time_ms(step, frames)


def peer(name: str, room: list[Frame], frames: list[Frame]) -> list[float]:
    """With OpenCV's defaults, but for the detection of shadows, which only costs time."""
    subtractor = PEERS[name](detectShadows=False)
    for frame in room:
        subtractor.apply(frame.color)
    return time_ms(lambda frame: subtractor.apply(frame.color), frames)


def report(name: str, times: list[float]) -> None:
    if times:
        mean, median, worst = np.mean(times), np.median(times), np.percentile(times, 99)
        print(f"{name:28}{mean:8.2f}{median:8.2f}{worst:8.2f}{1000 / mean:8.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--sizes", nargs="+", default=["320x240", "1280x720"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    args = parser.parse_args()
    use_one_core()
    for text in args.sizes:
        size = Settings(size=text).size
        room, frames = load(args.recording / "room", size), load(args.recording, size)
        print(f"{f'{text}, {args.backend}: ms':28}{'mean':>8}{'median':>8}{'p99':>8}{'fps':>8}")
        for method in args.methods:
            settings = Settings(
                method=method, backend=args.backend, depth=method not in ("ldp", "lgc")
            )
            report(method, whole(settings, room, frames))
        if subtractors := [method for method in args.methods if method in MODELS]:
            for method in subtractors:
                report(f"{method}, mask alone", subtraction(method, args.backend, room, frames))
            for name in PEERS:
                report(f"OpenCV {name}, mask alone", peer(name, room, frames))


if __name__ == "__main__":
    main()
