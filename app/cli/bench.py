"""`downstage bench`."""

import json
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from time import perf_counter, process_time, sleep
from typing import Any

import numpy as np

from app.cli.offline import Job, networks_for
from app.cli.progress import with_progress
from app.networks.gpu import processor_time_s
from app.picture import Picture
from app.settings import Settings
from app.sources import open_source
from app.sources.clip import Clip
from segmentation.person.networks import Networks

BATCH_PIXELS = 30 * 1280 * 720  # decoded at a time, between the timings: about 140 MB
WARM_UP_FRAMES = 30
REST_S = 0.02


class Bench:
    def __init__(self, settings: Settings, seconds: float | None) -> None:
        self._settings, self._seconds = settings, seconds
        self._times_ms: list[float] = []
        self._cpu_s = 0.0

    def pictures(self) -> Iterator[Picture]:
        """Each is timed before it is handed over."""
        settings = self._settings
        with closing(open_source(str(settings.source), settings)) as source:
            clip = Clip(source, self._seconds)
            frames = with_progress(clip.frames(raw=True), "Timing", clip.count)
            batch_size = max(BATCH_PIXELS // (source.size[0] * source.size[1]), 2)
            batch = list(islice(frames, batch_size))
            with closing(Job(settings, source.size)) as warm_up:
                networks = networks_for(settings)
                warm_up.processor.segmenter.networks = networks
                for frame in batch[:WARM_UP_FRAMES]:
                    warm_up.process(source.developed(frame))
            with closing(Job(settings, source.size)) as job:
                job.processor.segmenter.networks, job.said = networks, warm_up.said
                self._processor = job.processor
                while batch:
                    self._cpu_s -= _cpu_s_at_rest(networks)
                    for frame in batch:
                        start_s = perf_counter()
                        picture, _ = job.process(source.developed(frame))
                        self._times_ms.append(1000 * (perf_counter() - start_s))
                        yield picture
                    self._cpu_s += _cpu_s_at_rest(networks)
                    batch.clear()
                    batch.extend(islice(frames, batch_size))

    def report(self) -> dict[str, Any]:
        processor, frames = self._processor, len(self._times_ms)
        steps_s, networks = processor.stopwatch.totals_s, processor.segmenter.networks
        return {
            "frames": frames,
            "size": "{}x{}".format(*processor.stage.size),
            "backend": processor.backend.name,
            "network": networks is not None,
            "quality": networks and networks.quality,
            "network_device": networks and networks.device,
            "mean_ms": float(np.mean(self._times_ms)),
            "cpu_ms": 1000 * self._cpu_s / frames,
            "p99_ms": float(np.percentile(self._times_ms, 99)),
            "steps_ms": {step: 1000 * total_s / frames for step, total_s in steps_s.items()},
        }


def _cpu_s_at_rest(networks: Networks | None) -> float:
    """All threads' time, once those that work ahead, as a video background's does, have stopped."""
    while True:
        before_s = process_time()
        sleep(REST_S)
        if process_time() - before_s < REST_S / 10:
            return processor_time_s(networks)


def bench(settings: Settings, as_json: bool, seconds: float | None) -> None:
    timing = Bench(settings, seconds)
    for _ in timing.pictures():
        pass
    report = timing.report()
    if as_json:
        print(json.dumps(report))
        return
    print("{frames} frames of {size} on the {backend}".format(**report))
    if report["network"]:
        print("The {quality} network on the {network_device}".format(**report))
    totals = {"mean": report["mean_ms"], "p99": report["p99_ms"], "all threads": report["cpu_ms"]}
    for step, time_ms in (report["steps_ms"] | totals).items():
        print(f"{step:<16}{time_ms:7.2f} ms")
