"""The stage's share of a frame, on one CPU core: python -m benchmarks.stage [SOURCE]"""

import argparse
from contextlib import closing
from itertools import islice
from time import perf_counter

import numpy as np

from app.networks import fetch_light
from app.pipeline.processor import Processor
from app.settings import Settings
from app.sources import open_source
from assets.sample_deck import SAMPLE_DECK
from benchmarks.cores import use_one_core
from gpu_kernels.backend import open_backend

FRAMES, WARM_UP = 90, 10
SLIDES = {"slides": SAMPLE_DECK}
LOOKS = {
    "still background": {},
    "still background, enlarged 1.5x": {"enlarge": 1.5},
    "blur": {"background": "blur"},
    "slides": SLIDES,
    "slides, right": {**SLIDES, "layout": "right"},
    "slides, right, pointer": {**SLIDES, "layout": "right", "pointer": True},
    "slides, bubble, pointer": {**SLIDES, "layout": "bubble", "pointer": True},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default="demo")
    spec = parser.parse_args().source
    use_one_core()
    with closing(open_source(spec, Settings())) as source:
        frames = list(islice(source.frames(), FRAMES))
    networks = fetch_light(None)

    print(f"{spec}, {source.size[0]}x{source.size[1]}: ms a frame, mean (median)")
    for name, look in LOOKS.items():
        size = tuple(round(side * look.get("enlarge", 1)) for side in source.size)
        settings = Settings(**{key: value for key, value in look.items() if key != "enlarge"})
        times_ms = []
        with closing(Processor(open_backend("cpu"), size, live=False)) as processor:
            processor.segmenter.networks = networks
            for frame in frames[:WARM_UP] + frames:
                # Segmenting in between leaves the caches as a call would.
                matte = processor.segmenter.segment(frame, settings.tuning)
                start = perf_counter()
                processor.stage.compose(frame, matte, settings)
                times_ms.append(1000 * (perf_counter() - start))
        print(f"{name:32} {np.mean(times_ms[-len(frames) :]):5.2f} ({np.median(times_ms):.2f})")


if __name__ == "__main__":
    main()
