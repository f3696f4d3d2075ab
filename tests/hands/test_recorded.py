"""On real people, through the real cut-out."""

from contextlib import closing

import numpy as np
import pytest

from app.networks import fetch_networks
from app.pipeline.processor import Processor
from app.settings import Settings
from app.sources import open_source
from gpu_kernels.cpu import HOST
from segmentation.hands.finder import HandFinder
from segmentation.hands.hand import in_frame
from segmentation.hands.pointer import is_outstretched


@pytest.fixture
def play(shared, models):
    """For each frame, the page turn and the hands found."""

    def play(name):
        settings, finder = Settings(gestures=True), HandFinder()
        with (
            closing(open_source(str(shared / "data" / "recordings" / name), settings)) as source,
            closing(Processor(HOST, source.size, live=False)) as processor,
        ):
            processor.segmenter.networks = fetch_networks(models)
            for frame in source.frames():
                _, matte = processor.process(frame, settings)
                hands = finder.find(frame.color, matte, 1 / source.fps)
                tips = [in_frame(h.tip, matte.grid.shape) for h in hands if is_outstretched(h)]
                yield processor.stage.page_turn, sorted(tips)

    return play


@pytest.mark.parametrize("name", ["pointing", "sofa", "standing"])
def test_moving_hands_turn_no_page(play, name):
    turns, tips = zip(*play(name), strict=True)
    assert any(tips) and not any(turns)


def test_both_raised_hands_are_found(play):
    *_, (_, tips) = play("raised-hands")
    assert np.array(tips) == pytest.approx(np.array([[0.34, 0.24], [0.68, 0.2]]), abs=0.04)


def test_the_hand_at_the_whiteboard_is_found(play):
    *_, (_, tips) = play("whiteboard")
    assert np.array(tips) == pytest.approx(np.array([[0.32, 0.28]]), abs=0.08)
