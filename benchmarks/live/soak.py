"""Frames as fast as they go, with settings changing; fails if memory, threads or files pile up.

Linux only.
"""

import os
import random
import threading
import time
from pathlib import Path
from typing import Any, get_args

from app.pipeline.session import Session
from app.settings import Layout, Settings
from app.stage.backgrounds import GALLERY
from assets.sample_deck import SAMPLE_DECK
from benchmarks.live.harness import Sink, apart_from_the_user, arguments, clip, play_from_memory
from segmentation.methods import METHODS

ROUNDS, FRAMES_A_CHANGE = 10, 50
ALLOWED_GROWTH = 0.05  # of resident memory, from the second round's end to the last's
CHOICES: dict[str, list[Any]] = {
    "source": ["one", "another"],
    "background": [*GALLERY, "#204060", "missing.png"],
    "slides": [None, SAMPLE_DECK, "missing.pdf"],
    "page": [1, 2, 3, 4, 5],
    "layout": list(get_args(Layout)),
    "method": [Settings().method] * 4 * len(METHODS) + list(METHODS),  # some are slow
    "margin": [0, 0.1, 0.5, 1],
    **{name: [True, False] for name in ("depth", "model", "pointer", "gestures", "auto_frame")},
}


def holdings() -> tuple[float, int, int]:
    """Resident MB, threads and open files."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    threads, files = (len(list(Path("/proc/self", kind).iterdir())) for kind in ("task", "fd"))
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6, threads, files


def main() -> None:
    options, dice, done = arguments(__doc__, frames=100_000), random.Random(0), threading.Event()
    play_from_memory(clip(options.source, options.size, 8), lambda: (done.wait(0.1), done.clear()))
    start = Settings(source="one", backend="cpu", slides=SAMPLE_DECK)
    rounds, frames = [], 0

    def count(*_: object) -> None:
        nonlocal frames
        frames += 1
        done.set()

    with apart_from_the_user(), Session(start) as session:
        offer = session.broadcast.offer
        session.broadcast.offer = lambda shot: (offer(shot), count())[0]  # type: ignore[method-assign]
        for number in range(1, ROUNDS + 1):
            session.go_on_air()
            while frames < options.frames * number / ROUNDS:
                name, until = dice.choice(list(CHOICES)), frames + FRAMES_A_CHANGE
                session.change(**{name: dice.choice(CHOICES[name])})
                while frames < until:
                    time.sleep(0.02)
            # Each round is weighed in the same state.
            session.change(**dict(start))
            time.sleep(1)
            session.go_off_air()
            time.sleep(1)
            rounds.append(holdings())
            print("{} frames: {:.0f} MB, {} threads, {} files".format(frames, *rounds[-1]))
    assert Sink.sent >= options.frames
    (early_mb, *early), (late_mb, *late) = rounds[1], rounds[-1]
    piled = any(after > before for before, after in zip(early, late, strict=True))
    if piled or late_mb > early_mb * (1 + ALLOWED_GROWTH):
        raise SystemExit("Something leaks.")


if __name__ == "__main__":
    main()
