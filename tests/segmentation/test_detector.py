"""When the network is asked, and what it is shown."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segmentation.grid import Window
from segmentation.person.crop import reframed, window_around
from segmentation.person.networks import FINEST_PIXELS
from tests.segmentation.studio import NETWORKS, SKIN, Layer, ReddishMatting, Studio


def webcam(network, **options):
    studio = Studio(networks=replace(NETWORKS, matting=network, **options))
    studio.has_depth = False
    return studio


def test_every_frame_of_a_moving_speaker_is_seen():
    studio = webcam(network := ReddishMatting())
    for frame in range(40):
        asked = len(network.asked)
        studio.shoot(studio.person(0.01 * frame - 0.2))
        assert len(network.asked) > asked
        assert studio.error < 1, frame


def test_a_still_speaker_is_seen_a_few_times_a_second():
    studio = webcam(network := ReddishMatting())
    studio.shoot(studio.person(), frames=60)
    assert 8 < len(network.asked) < 16
    assert studio.error < 0.6


def settled(network):
    """A still speaker, just after the network has looked."""
    studio = webcam(network)
    studio.shoot(studio.person(), frames=30)
    asked = len(network.asked)
    while len(network.asked) == asked:
        studio.shoot(studio.person())
    network.asked.clear()
    return studio


def test_an_outline_that_only_drifts_is_followed_without_the_network():
    studio = settled(network := ReddishMatting())
    before = studio.alpha
    after = studio.shoot(studio.person(0.2 / studio.size[1]), frames=3)
    assert not network.asked
    assert (after - before)[:, 160:].sum() > 5 > -5 > (after - before)[:, :160].sum()
    assert studio.error < 0.6


def test_a_fingertip_is_enough_for_another_look():
    studio = settled(network := ReddishMatting())
    finger = Layer(studio.box(0.27, 0.7, 0.37, 0.73), SKIN, 0.8)
    studio.shoot([*studio.person(), finger])
    assert network.asked and studio.shown([Layer(studio.box(0.3, 0.7, 0.36, 0.73), 0, 0)]) > 0.9


def test_a_new_setting_acts_at_once_on_a_still_speaker():
    studio = settled(ReddishMatting())
    before = studio.alpha
    studio.tune(softness=1.0)
    assert studio.shoot(studio.person()).sum() < before.sum() - 20


def test_an_empty_room_is_seldom_seen_and_someone_who_comes_is_seen_at_once():
    studio = webcam(network := ReddishMatting())
    studio.shoot([], frames=130)
    network.asked.clear()
    studio.shoot([], frames=150)
    assert 1 <= len(network.asked) <= 2
    studio.shoot(studio.person())
    assert studio.error < 1


def test_an_answer_is_not_laid_over_another_picture():
    studio = webcam(ReddishMatting())
    studio.shoot(studio.person(), frames=8)
    studio.redecorate()
    assert not studio.shoot([]).any()


@pytest.mark.parametrize("matting", [ReddishMatting(), None], ids=["best", "light"])
def test_a_hand_that_comes_up_outside_the_window_is_shown_in_that_frame(matting):
    studio = webcam(matting)
    studio.shoot(studio.person(-0.3), frames=60)
    window = studio.segmenter.detect(studio.frame, studio.tuning).window
    assert window.left + window.columns < 80 + 90 * 0.3
    for x in (0.4, 0.25, 0.4, 0.1):
        hand = np.maximum(studio.disc(x, 0.4, 0.08), studio.box(x - 0.04, 0.4, x + 0.04, 2))
        studio.shoot([*studio.person(-0.3), Layer(hand, SKIN, 0.75)])
        assert studio.leak < 0.01
        assert studio.shown([Layer(hand, 0, 0)]) > 0.95


def test_finest_has_twice_the_pixels():
    pixels = []
    for options in {}, {"matting_pixels": FINEST_PIXELS}:
        studio = Studio((640, 360), networks=replace(NETWORKS, matting=ReddishMatting(), **options))
        studio.shoot(studio.person())
        pixels.append(np.prod(studio.segmenter.networks.matting.asked[-1]))
    assert pixels[1] >= 2 * pixels[0] > 130_000


boxes = st.tuples(st.integers(0, 80), st.integers(0, 150), st.integers(1, 90), st.integers(1, 160))


@settings(derandomize=True, deadline=None, database=None)
@given(boxes, st.floats(0, 0.3))
def test_a_window_holds_its_cells_and_lies_in_the_grid(box, margin):
    cells = np.zeros((90, 160), np.uint8)
    cells[Window(*box).cells] = 1
    window = window_around(cells, margin)
    assert cells[window.cells].sum() == cells.sum()
    assert Window(0, 0, 90, 160).holds(window)


def test_the_networks_memory_stays_in_place_when_the_window_moves():
    def places(window, shape):
        """The middle of each pixel, in cells."""
        rows, columns = (np.indices(shape, np.float32) + 0.5) / np.reshape(shape, (2, 1, 1))
        return np.dstack([window.top + rows * window.rows, window.left + columns * window.columns])

    old, new = Window(0, 10, 90, 120), Window(20, 40, 60, 60)
    moved = reframed(np.float32(places(old, (30, 40))), old, new, (32, 32))
    assert np.abs(moved - places(new, (32, 32))).max() < 0.1
