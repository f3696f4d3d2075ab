"""A call with the window open: dropped frames, latency and load, without and with a recording.

xvfb-run -s "-screen 0 1920x1080x24" python -m benchmarks.live.call SOURCE --quality light --fps 60
The source plays from memory, scaled to `--size`, to a virtual camera that costs nothing.
"""

import tempfile
import time
from collections import deque
from dataclasses import replace
from functools import partial
from pathlib import Path

import app  # noqa: F401  Before NumPy, as in the product, or its idle threads would spin.

# isort: split
import cv2
import numpy as np
from PySide6.QtWidgets import QApplication

from app.pipeline.session import Session
from app.settings import Settings
from app.ui.main import live_window
from benchmarks.live.harness import (
    apart_from_the_user,
    arguments,
    clip,
    next_tick,
    play_from_memory,
)
from benchmarks.live.window import run_qt
from segmentation.frame import Frame, Lens

SETTLE_S = 8.0  # for the networks to load, and for the pace to find its gear


def scaled(frame: Frame, size: tuple[int, int]) -> Frame:
    return replace(frame, color=cv2.resize(frame.color, size), lens=Lens.usual(*size))


def measure(session: Session, seconds: float, fps: float) -> str:
    sent = session.broadcast.recent = deque()
    start_s, used_s = time.perf_counter(), time.process_time()
    run_qt(seconds)
    late_ms = [1000 * late_s for _, late_s in sent.copy()]
    seconds = time.perf_counter() - start_s
    dropped = max(1 - len(late_ms) / int(seconds * fps), 0)
    median, p99 = np.percentile(late_ms, [50, 99])
    networks = session.production.processor.segmenter.networks
    load = (time.process_time() - used_s) / seconds
    pixels = f" on {networks.matting_pixels} pixels" if networks.matting else ""
    return (
        f"{dropped:5.1%} dropped, median {median:4.1f} ms, p99 {p99:5.1f} ms, "
        f"{load:4.0%} of a core, {networks.quality}{pixels}"
    )


def main() -> None:
    options = arguments(__doc__, seconds=15.0, fps=30.0, quality="best")
    frames = clip(options.source, options.size, 90)
    if size := Settings(size=options.size).size:
        frames = [scaled(frame, size) for frame in frames]
    play_from_memory(frames, partial(next_tick, options.fps), options.fps)
    chosen = {"source": "replay", "backend": "cpu", "network_device": "cpu", "microphone": "none"}
    with apart_from_the_user(), tempfile.TemporaryDirectory() as folder:
        _ = QApplication([])
        with live_window(chosen | {"quality": options.quality}) as window:
            session = window.model.session
            session.go_on_air()
            while not session.status.fps or session.status.compiled is not None:
                run_qt(1)
            run_qt(SETTLE_S)
            print(f"{'call':12}{measure(session, options.seconds, options.fps)}")
            session.start_recording(Path(folder, "talk.mp4"))
            run_qt(1)
            print(f"{'recording':12}{measure(session, options.seconds, options.fps)}")
            print(f"{'':12}{session.recorder.take.dropped} frames were left out of the file")
            session.stop_recording()


if __name__ == "__main__":
    main()
