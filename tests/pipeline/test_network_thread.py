"""The matting network works a frame ahead, and each frame waits for its own answer."""

from contextlib import closing
from dataclasses import replace
from threading import Semaphore

import numpy as np
import pytest

from app.pipeline.processor import Processor
from gpu_kernels.cpu import HOST
from segmentation.person.networks import Inference
from tests.pipeline.rig import NETWORKS, SIZE, PersonByColour, leak_px, shows_speaker, wait_until


class Gated:
    """A matting network that answers only when it is let."""

    device = "CPU"

    def __init__(self):
        self.gate, self.asked = Semaphore(0), 0

    def infer(self, rgb, state):
        self.asked += 1
        self.gate.acquire()
        alpha = PersonByColour()(rgb)[0][..., 0]
        return Inference(alpha, np.array([0 * alpha, alpha]), [])


@pytest.fixture
def network(rig):
    session, network = rig.open(), Gated()
    rig.tick()
    session.production.weights.networks = replace(NETWORKS, matting=network)
    yield network
    network.gate.release(1000)


def until_answered(rig):
    if pending := rig.session.production._pending:
        wait_until(pending.detected.done)


def test_a_call_gets_the_pictures_that_render_makes(rig, network, monkeypatch):
    production, frames, pictures = rig.session.production, [], []
    finish = Processor.finish

    def noted(processor, detected, settings):
        picture, matte = finish(processor, detected, settings)
        frames.append(detected.frame)
        pictures.append(picture.i420.copy())
        return picture, matte

    network.gate.release(1000)
    production.processor.forget()
    with monkeypatch.context() as patch:
        patch.setattr(Processor, "finish", noted)
        for step in range(20):
            rig.world.speaker_x = 0.3 + 0.02 * step
            rig.tick()
            until_answered(rig)
    assert len(frames) >= 19 and shows_speaker(rig.camera.frames[-1])
    with closing(Processor(HOST, SIZE, live=False)) as offline:
        offline.segmenter.networks = production.weights.networks
        for frame, picture in zip(frames, pictures, strict=True):
            assert np.array_equal(offline.process(frame, rig.session.settings)[0].i420, picture)


def test_a_network_that_hangs_gives_the_backdrop_and_says_so(rig, network):
    network.gate.release(2)
    rig.tick()
    until_answered(rig)
    rig.world.speaker_x = 0.3
    assert shows_speaker(rig.tick())  # the last frame is finished while the network has the next
    wait_until(lambda: network.asked == 3)
    assert not shows_speaker(rig.tick(100))
    assert "stalled" in " ".join(rig.session.status.problems)
    network.gate.release(1000)
    for _ in range(3):
        until_answered(rig)
        rig.tick()
    assert shows_speaker(rig.camera.frames[-1])
    assert max(map(leak_px, rig.camera.frames)) <= 0.03 * SIZE[1]


def test_a_frame_of_the_last_camera_is_not_finished(rig, network, monkeypatch):
    sizes, finish = [], Processor.finish
    monkeypatch.setattr(
        Processor, "finish", lambda *given: (sizes.append(given[1].frame.size), finish(*given))[1]
    )
    network.gate.release(1000)
    rig.tick(stalled=["broadcast"])
    sizes.clear()
    rig.session.change(source="right")
    rig.tick(3, stalled=["production"])
    for _ in range(3):
        until_answered(rig)
        rig.tick()
    assert sizes and SIZE not in sizes


def test_a_network_that_fails_gives_the_backdrop_until_another_takes_over(rig, network):
    def ticks(count):
        for _ in range(count):
            rig.world.speaker_x += 0.01
            rig.tick()
            until_answered(rig)
        return rig.camera.frames[-1]

    network.gate.release(1000)
    assert shows_speaker(ticks(3))
    network.infer = None
    assert not shows_speaker(ticks(3))
    del network.infer
    assert shows_speaker(ticks(15))
    assert max(map(leak_px, rig.camera.frames)) <= 0.03 * SIZE[1]


def test_an_empty_call_takes_few_frames_until_something_changes(rig, monkeypatch):
    def frames_taken(ticks):
        taken.clear()
        rig.tick(ticks)
        return len(taken)

    session, taken, finish = rig.open(), [], Processor.finish
    monkeypatch.setattr(Processor, "finish", lambda *given: (taken.append(1), finish(*given))[1])
    rig.tick()
    session.production.weights.networks = NETWORKS
    assert frames_taken(150) == 150 and shows_speaker(rig.camera.frames[-1])
    rig.world.speaker_x = None
    rig.tick(150)
    rig.camera.frames.clear()
    assert 15 <= frames_taken(90) <= 22
    assert len(rig.camera.frames) >= 85
    assert all(np.array_equal(rgb, rig.camera.frames[0]) for rgb in rig.camera.frames)
    session.change(background="#204020")
    rig.tick(5)
    assert frames_taken(30) == 30
    rig.tick(120)
    rig.world.speaker_x = 0.5
    assert shows_speaker(rig.tick(6))
