"""The processor time that the window adds to a frame, open and hidden, and the cost of idling.

It counts every thread of the program but the segmentation thread, whose work is the same either
way. The display server's own time is not in it. Linux only.
"""

import threading
import time
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from app.outputs.virtual_camera import VirtualCamera
from app.pipeline.session import Session
from app.settings import Settings
from app.ui.main import live_window
from assets.sample_deck import SAMPLE_DECK
from benchmarks.live.harness import (
    Sink,
    apart_from_the_user,
    arguments,
    clip,
    next_tick,
    play_from_memory,
)

SETTLE_S = 2.0


def run_qt(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def ms_a_frame(session: Session, wait: Callable[[float], None], seconds: float) -> float:
    session.go_on_air()
    wait(SETTLE_S)
    while not session.status.fps or session.status.compiled is not None:
        wait(SETTLE_S)
    (ident,) = (t.ident or 0 for t in threading.enumerate() if t.name == "segmentation")

    def spent_s() -> float:
        return time.process_time() - time.clock_gettime(time.pthread_getcpuclockid(ident))

    before_s, sent = spent_s(), Sink.sent
    wait(seconds)
    return 1000 * (spent_s() - before_s) / (Sink.sent - sent)


def main() -> None:
    options = arguments(__doc__, seconds=10.0)
    play_from_memory(clip(options.source, options.size, 30), next_tick)
    look = {"source": "replay", "backend": "cpu", "slides": SAMPLE_DECK, "layout": "right"}
    look["model"] = False  # its thread would be counted
    with apart_from_the_user():
        with Session(Settings().changed(**look)) as session:
            bare = ms_a_frame(session, time.sleep, options.seconds)
        print(f"no window: {bare:.2f} ms a frame outside segmentation")
        application = QApplication([])
        with live_window(look) as window:
            session = window.model.session
            for size in ((1280, 720), (1920, 1080)):
                window.resize(*size)
                added = ms_a_frame(session, run_qt, options.seconds) - bare
                print(
                    f"open at {size[0]}x{size[1]} on {application.platformName()}: {added:+.2f} ms"
                )
            window.hide()
            print(f"hidden: {ms_a_frame(session, run_qt, options.seconds) - bare:+.2f} ms")
            VirtualCamera.watched = False  # type: ignore[method-assign, assignment]
            run_qt(SETTLE_S)
            before_s = time.process_time()
            run_qt(options.seconds)
            share = (time.process_time() - before_s) / options.seconds
            print(f"hidden, on air, and no call reading: {share:.2%} of a core")


if __name__ == "__main__":
    main()
