"""Takes drawn clips through the whole processor, and reads the result off its pictures."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from app.pipeline.processor import Processor
from app.settings import Settings
from assets.sample_deck import pdf
from gpu_kernels.cpu import HOST
from tests.hands import clips
from tests.stage.rig import matte_of

DOT_RED = np.array([255, 40, 40])


def dot_in(picture):
    """Where the pointer's dot is, in pixels, or None."""
    red = cv2.moments(cv2.inRange(picture.rgb(), DOT_RED - 30, DOT_RED + 30))
    return np.array([red["m10"], red["m01"]]) / red["m00"] if red["m00"] else None


def pointing_at_a_slide(folder):
    """The dot shows only on a slide. This one is black, and the speaker is not mirrored."""
    (deck := Path(folder) / "black.pdf").write_bytes(pdf(["0 0 960 540 re f"]))
    return {"pointer": True, "slides": deck, "mirror": False}


def play(actor, poses, networks=None, given_outline=False, **changes):
    """Yields each picture, the stage, and the true fingertip."""
    settings = Settings(**{"background": "#000000", **changes})
    with closing(Processor(HOST, actor.size, live=False)) as processor:
        processor.segmenter.networks, stage = networks, processor.stage
        for index, pose in enumerate(poses):
            frame, alpha, tip = actor.frame(pose, index)
            if given_outline:
                matte = matte_of(frame.color, alpha, (actor.head(),), frame.depth / 1000)
                yield stage.compose(frame, matte, settings), stage, tip
            else:
                yield processor.process(frame, settings)[0], stage, tip


def fingertip_errors(actor, seconds=1.0, **options):
    """In frame heights, on each frame once the dot has faded in; infinite where there is none."""
    errors = []
    with TemporaryDirectory() as folder:
        options |= pointing_at_a_slide(folder)
        for picture, _, tip in play(actor, clips.pointing(actor, seconds), **options):
            dot = dot_in(picture)
            errors.append(np.inf if dot is None else np.hypot(*(dot - tip)) / actor.size[1])
    return errors[round(0.4 * actor.fps) :]


def pages_turned(actor, act, **options):
    return sum(stage.page_turn for _, stage, _ in play(actor, act(actor), gestures=True, **options))
