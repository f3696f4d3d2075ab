"""The learned room, the scan, and missing cues."""

import numpy as np
import pytest

from segmentation.matte import Cue
from tests.segmentation.studio import NETWORKS, Layer, Studio

BLUE = 30, 60, 170


@pytest.mark.parametrize(("networks", "has_depth"), [(NETWORKS, 1), (NETWORKS, 0), (None, 1)])
def test_a_speaker_who_sits_still_for_ten_minutes_is_not_absorbed(networks, has_depth):
    studio = Studio((160, 90), fps=1, networks=networks)
    studio.has_depth = has_depth
    studio.shoot(studio.person(), frames=600)
    assert studio.error < 1


@pytest.mark.parametrize("has_depth", [True, False])
@pytest.mark.parametrize("upset", ["lamp", "knock", "another room"])
def test_no_upset_shows_the_room(upset, has_depth):
    studio = Studio()
    studio.has_depth = has_depth
    studio.shoot(studio.person(), frames=15)
    if upset == "lamp":
        studio.light = (0.5, 0.47, 0.55)
    elif upset == "knock":
        studio.wallpaper = np.roll(studio.wallpaper, (3, 7), (0, 1))
    else:
        studio.redecorate()
    for _ in range(10):
        studio.shoot(studio.person())
        assert studio.leak < 0.05
        assert studio.error < 1


def test_furniture_that_is_moved_in_becomes_the_room():
    studio = Studio()
    studio.shoot(studio.person(-0.3), frames=10)
    shelf = Layer(studio.box(0.45, 0.2, 0.65, 0.8), BLUE, 1.1, speaker=False)
    for _ in range(80):
        studio.shoot([shelf, *studio.person(-0.3)])
        assert studio.leak < 0.05
    studio.shoot([shelf, *studio.person(0.25)], frames=3)
    assert studio.leak < 0.05


def test_depth_may_drop_out_and_come_back():
    studio = Studio()
    for frame in range(45):
        studio.has_depth = not 15 <= frame < 30
        studio.shoot(studio.person(0.005 * frame))
        assert studio.error < 1
        assert (Cue.DEPTH in studio.matte.cues) == studio.has_depth


def test_with_no_cue_nobody_is_shown_and_it_says_why():
    studio = Studio(networks=None)
    studio.shoot(studio.person(), frames=5)
    studio.has_depth = False
    assert not studio.shoot(studio.person()).any()
    assert "depth" in studio.matte.lacking


def test_a_scan_alone_shows_what_differs_from_it():
    studio = Studio(networks=None)
    studio.has_depth = False
    studio.scan()
    studio.shoot(studio.person(), frames=100)
    assert studio.matte.cues == {Cue.SCAN}
    assert studio.error < 0.6


def test_a_scan_outlives_a_change_of_light_and_of_size():
    studio = Studio()
    studio.scan()
    larger = Studio((480, 270))
    larger.segmenter, larger.light = studio.segmenter, 0.7
    larger.shoot(larger.person(), frames=5)
    assert Cue.SCAN in larger.matte.cues
    assert larger.error < 0.5


@pytest.mark.parametrize("networks", [NETWORKS, None])
@pytest.mark.parametrize("has_depth", [True, False])
@pytest.mark.parametrize("change", ["knock", "another room"])
def test_a_scan_that_no_longer_fits_is_set_aside_before_it_shows_the_room(
    change, has_depth, networks
):
    studio = Studio(networks=networks)
    studio.has_depth = has_depth
    studio.scan()
    scanned = studio.wallpaper
    if change == "knock":
        studio.wallpaper = np.roll(studio.wallpaper, (4, 9), (0, 1))
    else:
        studio.redecorate()
    for _ in range(4):
        studio.shoot(studio.person())
        assert studio.leak < 0.05
    assert Cue.SCAN not in studio.matte.cues
    studio.wallpaper = scanned
    studio.shoot(studio.person(), frames=12)
    assert Cue.SCAN in studio.matte.cues
    assert studio.error < 0.8


@pytest.mark.parametrize("networks", [NETWORKS, None])
def test_a_scan_is_taken_up_again_after_a_covered_lens(networks):
    studio = Studio(networks=networks)
    studio.scan()
    studio.shoot(studio.person(), frames=3)
    studio.light, studio.has_depth = 0.02, False
    studio.shoot([], frames=10)
    assert Cue.SCAN not in studio.matte.cues
    studio.light, studio.has_depth = 1.0, True
    studio.shoot(studio.person(), frames=12)
    assert Cue.SCAN in studio.matte.cues
    assert studio.error < 0.8
