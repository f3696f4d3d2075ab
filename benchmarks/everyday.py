"""What face light, signs and blur cost a 720p frame: python -m benchmarks.everyday [SOURCE]

It is the stage's processor time on one core. Each frame is cut out once and then composed in every
look, in a shuffled order, so that a busy machine weighs on them all alike.
"""

import argparse
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from time import thread_time

import cv2
import numpy as np

import assets
from app.networks import fetch_light
from app.settings import Settings
from app.sources import open_source
from app.stage.stage import Stage
from benchmarks.cores import use_one_core
from gpu_kernels.backend import open_backend
from segmentation.segmenter import Segmenter

SIZE, FRAMES, WARM_UP, ROUNDS = (1280, 720), 40, 15, 6
DIMMED = 0.4  # so that face light has work to do
SIGNS = {
    "name": "Ada Lovelace",
    "title": "she/her",
    "logo": Path(assets.__file__).with_name("icon.svg"),
}
LOOKS = {
    "plain": {},
    "face light": {"face_light": 1},
    "tag and logo": SIGNS,
    "face light, tag and logo": {"face_light": 1, **SIGNS},
    **{f"blur {tenth / 10}": {"background": "blur", "blur": tenth / 10} for tenth in range(11)},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default="demo")
    spec = parser.parse_args().source
    use_one_core()
    with closing(open_source(spec, Settings())) as source:
        frames = [
            replace(frame, color=cv2.convertScaleAbs(cv2.resize(frame.color, SIZE), alpha=DIMMED))
            for frame in islice(source.frames(), FRAMES)
        ]
    backend, random = open_backend("cpu"), np.random.default_rng(0)
    segmenter, looks = Segmenter(backend), {name: Settings(**look) for name, look in LOOKS.items()}
    segmenter.networks = fetch_light(None)
    times_ms: dict[str, list[float]] = {name: [] for name in looks}
    with ExitStack() as stack:
        stages = {name: stack.enter_context(closing(Stage(backend, SIZE, False))) for name in looks}
        for number, frame in enumerate((frames + frames[::-1]) * (ROUNDS // 2)):
            frame = replace(frame, time_s=number / 30)
            matte = segmenter.segment(frame, Settings().tuning)
            for name in random.permutation(list(looks)):
                start_s = thread_time()
                stages[name].compose(frame, matte, looks[name])
                times_ms[name].append(1000 * (thread_time() - start_s))
    means = {name: np.mean(times[WARM_UP:]) for name, times in times_ms.items()}
    print(f"{spec}: ms a frame, and what that adds to a plain background")
    for name, mean in means.items():
        print(f"{name:26} {mean:5.2f} {mean - means['plain']:+6.2f}")


if __name__ == "__main__":
    main()
