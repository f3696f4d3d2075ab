"""Makes window.png: the real window, on air, with the demo in front of the sample deck.

From the repository's root: `uv run python -m docs.draw_window`. It needs no display and no camera.
"""

import os
from pathlib import Path

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from app.pipeline.session import Session
from app.ui.main import live_window
from assets.sample_deck import SAMPLE_DECK
from benchmarks.live.harness import Sink, apart_from_the_user
from benchmarks.live.window import run_qt

LOOK = {"source": "demo", "slides": SAMPLE_DECK, "page": 4, "layout": "beside", "theme": "dark"}
TAG = {"name": "Demo presenter", "title": "she/her"}
LOOKS = 100  # they span the demo's whole gesture


def speaker_width(session: Session) -> float:
    run_qt(0.1)
    return session.stage.speaker_box.width


def main() -> None:
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.25")
    application = QApplication([])
    application.setFont(QFont("Inter"))  # the system's own, if that is not installed
    Sink.device = lambda _: "Downstage"
    with apart_from_the_user(), live_window(LOOK | TAG) as window:
        window.resize(1280, 748)
        session = window.model.session
        session.go_on_air()
        while not session.status.fps:
            run_qt(0.1)
        widest = max(speaker_width(session) for _ in range(LOOKS))
        while speaker_width(session) < 0.97 * widest:  # until she points again
            pass
        window.grab().save(str(Path(__file__).with_name("window.png")))


if __name__ == "__main__":
    main()
