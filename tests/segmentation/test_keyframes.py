"""The matting network is asked seldom, and no frame waits for it."""

from dataclasses import replace

import numpy as np
import pytest

from tests.segmentation.studio import NETWORKS, SKIN, Layer, ReddishMatting, Studio


def webcam(network):
    studio = Studio(networks=replace(NETWORKS, matting=network))
    studio.has_depth = False
    return studio


@pytest.mark.parametrize("late", [False, True], ids=["at once", "a frame late"])
def test_an_answer_is_carried_to_the_frames_between(late):
    studio = webcam(network := ReddishMatting(late))
    for frame in range(60):
        network.deliver()
        studio.shoot(studio.person(0.1 * np.sin(frame / 6)))
        assert studio.error < 1 + 0.5 * late, frame
    assert network.asked < 20


def test_a_still_speaker_costs_fewer_looks():
    studio = webcam(network := ReddishMatting())
    studio.shoot(studio.person(), frames=60)
    assert 4 < network.asked < 10


def test_a_network_that_never_answers_leaves_no_gap():
    studio = webcam(ReddishMatting(late=True))
    for frame in range(40):
        studio.shoot(studio.person(0.01 * frame))
        assert studio.error < 1.2, frame


def test_a_late_answer_is_not_laid_over_another_picture():
    studio = webcam(network := ReddishMatting(late=True))
    for _ in range(8):
        network.deliver()
        studio.shoot(studio.person())
    studio.redecorate()
    assert not studio.shoot([]).any()


def test_a_fast_hand_leaves_no_trail_though_the_answers_are_late():
    studio = webcam(network := ReddishMatting(late=True))
    for x in (0.1,) * 6 + (0.2, 0.3, 0.2, 0.1):
        network.deliver()
        hand = np.maximum(studio.disc(x, 0.4, 0.08), studio.box(x - 0.04, 0.4, x + 0.04, 2))
        studio.shoot([*studio.person(-0.4), Layer(hand, SKIN, 0.75)])
        assert studio.leak < 0.2
    assert studio.shown([Layer(hand, 0, 0)]) > 0.85
