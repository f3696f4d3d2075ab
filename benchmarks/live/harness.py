"""A virtual camera that costs nothing, and a source that plays from memory."""

import argparse
import os
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import pyvirtualcam.camera
from pyvirtualcam.util import encode_fourcc

from app import sources
from app.outputs import loopback
from app.settings import Settings
from app.sources.source import Source
from gpu_kernels.backend import Array
from segmentation.frame import Frame


def arguments(description: str | None, **defaults: float | str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("source", nargs="?", default="demo", help="a recording, or demo")
    parser.add_argument("--size", help="WxH of the demo and the output")
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    return parser.parse_args()


class Sink:
    """A pyvirtualcam back end."""

    sent = 0
    on_send: Callable[[Array], object] = staticmethod(lambda _: None)

    def __init__(self, **_: Any) -> None:
        pass

    def send(self, i420: Array) -> None:
        Sink.on_send(i420)
        Sink.sent += 1

    def close(self) -> None:
        pass

    def device(self) -> str:
        return "Sink"

    def native_fourcc(self) -> int:
        return int(encode_fourcc("I420"))


@contextmanager
def apart_from_the_user() -> Iterator[None]:
    """On Linux: default settings, nothing saved, and the sink as the only virtual camera."""
    loopback.devices = dict
    pyvirtualcam.camera.BACKENDS.clear()
    pyvirtualcam.register_backend("sink", Sink)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update({f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "DATA", "STATE")})
        yield


def clip(spec: str, size: str | None, count: int) -> list[Frame]:
    with closing(sources.open_source(spec, Settings().changed(size=size))) as source:
        return list(islice(source.frames(), count))


def there_and_back(count: int) -> Iterator[int]:
    """Frame numbers that go on for ever without a cut."""
    return cycle([*range(count), *range(count - 2, 0, -1)])


def play_from_memory(stored: list[Frame], wait: Callable[[], object], fps: float = 30.0) -> None:
    """Make every source a live camera that delivers these frames, each after `wait`."""

    class Replay(Source):
        name, key, size, live = "Replay", "replay", stored[0].size, True

        def frames(self) -> Iterator[Frame]:
            for played, index in enumerate(there_and_back(len(stored))):
                wait()
                yield replace(stored[index], time_s=played / self.fps)

    Replay.fps = fps
    sources.open_source = lambda spec, settings: Replay()


def thread_seconds() -> Counter[str]:
    spent = Counter[str]()
    for thread in threading.enumerate():
        spent[thread.name] += time.clock_gettime(time.pthread_getcpuclockid(thread.ident or 0))
    return spent


def next_tick(fps: float = 30) -> None:
    time.sleep(-time.perf_counter() % (1 / fps))
