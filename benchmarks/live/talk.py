"""What sharing a screen and recording cost a call at 720p30 with the light network.

It needs an X server of its own and, for the sound, a microphone:
xvfb-run -s "-screen 0 1920x1080x24" python -m benchmarks.live.talk
"""

import multiprocessing
import tempfile
import time
from pathlib import Path
from statistics import quantiles

import app  # noqa: F401  Before NumPy, as in the product, or its idle threads would spin.

# isort: split
import cv2
import numpy as np
import xcffib
from xcffib import xproto

from app.pipeline.broadcast import Shot
from app.pipeline.session import Session
from app.settings import Settings
from benchmarks.live.harness import (
    Sink,
    apart_from_the_user,
    arguments,
    clip,
    next_tick,
    play_from_memory,
    thread_seconds,
)

SETTLE_S, SCROLL_PX, LINE_PX = 1.5, 6, 24


def scroll_text() -> None:
    """Fills the screen with lines of code, and moves all of them 30 times a second."""
    x = xcffib.connect()
    screen, (window, pixmap, pen) = x.get_setup().roots[0], (x.generate_id() for _ in range(3))
    width, height = screen.width_in_pixels, screen.height_in_pixels
    x.core.CreateWindow(0, window, screen.root, 0, 0, width, height, 0, 1, 0, 0, [])
    x.core.CreatePixmap(24, pixmap, window, width, 2 * height)
    x.core.CreateGC(pen, window, xproto.GC.GraphicsExposures, [0])
    x.core.MapWindow(window)
    lines = [line.strip() for line in Path(__file__).read_text().splitlines() if len(line) > 40]
    for row in range(2 * height // LINE_PX):
        strip = np.full((LINE_PX, width, 4), 30, np.uint8)
        color = (220, 220 - 50 * (row % 3), 120 + 60 * (row % 3))
        cv2.putText(strip, 2 * lines[row % len(lines)], (8, 17), 0, 0.6, color, 1, cv2.LINE_AA)
        place = width, LINE_PX, 0, row * LINE_PX
        x.core.PutImage(2, pixmap, pen, *place, 0, 24, strip.size, strip.tobytes())
    for frame in range(10**6):
        next_tick()
        top = frame * SCROLL_PX % height
        x.core.CopyAreaChecked(pixmap, window, pen, 0, top, 0, 0, width, height).check()


def measure(name: str, session: Session, seconds: float) -> None:
    time.sleep(SETTLE_S)
    late_s, offer, shots = list[float](), session.broadcast.offer, list[Shot]()

    def note_shot(shot: Shot) -> None:
        shots.append(Shot(None, shot.arrived_s))
        offer(shot)

    def note_sending(_: object) -> None:
        if shots:
            late_s.append(time.perf_counter() - shots.pop().arrived_s)
            shots.clear()

    session.broadcast.offer, Sink.on_send = note_shot, note_sending
    before, began_s, process_s = thread_seconds(), time.perf_counter(), time.process_time()
    time.sleep(seconds)
    due, spent = int(30 * (time.perf_counter() - began_s)), thread_seconds() - before
    session.broadcast.offer, take = offer, session.recorder.take
    median_s, p99_s = (quantiles(late_s, n=100)[index] for index in (49, 98))
    threads = [thread for thread, spent_s in spent.most_common() if spent_s / due > 2e-5]
    print(
        f"{name}: dropped {max(due - len(late_s), 0)} of {due} frames"
        + (f", and {take.dropped} more from the file" if take else "")
        + f"; latency {1000 * median_s:.1f} ms, p99 {1000 * p99_s:.1f}\n  processor ms a frame: "
        + f"{1000 * (time.process_time() - process_s) / due:.1f} in all; "
        + ", ".join(f"{thread} {1000 * spent[thread] / due:.2f}" for thread in threads)
    )


def main() -> None:
    options = arguments(__doc__, seconds=10.0)
    play_from_memory(clip(options.source, options.size, 30), next_tick)
    settings = Settings(source="replay", backend="cpu", quality="light", layout="right")
    scrolling = multiprocessing.get_context("spawn").Process(target=scroll_text, daemon=True)
    with apart_from_the_user(), tempfile.TemporaryDirectory() as folder:
        with Session(settings.changed(share="screen")) as session:
            session.go_on_air()
            while not session.status.quality or session.status.compiled is not None:
                time.sleep(SETTLE_S)
            measure("still screen", session, options.seconds / 2)
            scrolling.start()
            time.sleep(SETTLE_S)
            measure("moving screen", session, options.seconds)
            session.start_recording(Path(folder, "talk.mp4"))
            measure("moving screen, recorded", session, 2 * options.seconds)
            print(*session.status.problems, sep="\n")
        scrolling.kill()


if __name__ == "__main__":
    main()
