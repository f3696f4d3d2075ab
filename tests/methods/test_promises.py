"""What holds for every one of the papers' methods."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segmentation.frame import Frame, Lens
from segmentation.methods import METHODS
from segmentation.person.networks import Networks
from tests.methods.rig import AT_HAND, PAPERS, STEREO, StereoStudio, studio_for, sway
from tests.segmentation.studio import NETWORKS, Layer, NoFaces, Studio

each_method = pytest.mark.parametrize("method", PAPERS)
WITHOUT_SCAN = [method for method in PAPERS if method != "background-cut"]
SUBTLE = "rate", "scale", "attenuation"  # test_papers.py has the scenes that these need
GREY = 60, 70, 90


@each_method
def test_with_a_scan_the_speaker_is_cut_out_from_the_first_frame(method):
    studio = studio_for(method, networks=None)
    studio.scan()
    for _ in sway(studio, 8):
        assert studio.error < 1.5
        assert studio.leak < 0.01
    assert len(studio.matte.heads) == 1


@pytest.mark.parametrize("networks", [NETWORKS, None], ids=["network", "depth alone"])
@pytest.mark.parametrize("method", WITHOUT_SCAN)
def test_without_a_scan_the_speaker_is_found_once_they_move(method, networks):
    studio = studio_for(method, networks=networks)
    assert all(studio.leak < 0.2 for _ in sway(studio, 12))
    assert studio.error < 2


def test_fusion_runs_on_census_depth():
    studio = StereoStudio()
    passer = studio.person(0.45, 1.7, speaker=False)  # the network alone would keep them
    *_, speaker = sway(studio, 8, *passer)
    assert studio.shown(speaker) > 0.97
    assert studio.shown(passer) < 0.1
    assert "stereo" in studio.matte.cues


class Dreamer:
    """A network that half believes in someone who is not there."""

    input_shape = 72, 128

    def __call__(self, rgb):
        return [np.pad(np.full((42, 48, 1), 0.85, np.float32), ((30, 0), (40, 40), (0, 0)))]


@pytest.mark.parametrize("start", ["scan", "network", "nothing"])
@each_method
def test_an_empty_room_is_never_shown(method, start):
    """Though a dummy stands in it, and the light changes."""
    studio = studio_for(
        method, networks=Networks(Dreamer(), NoFaces(), Dreamer()) if start == "network" else None
    )
    dummy = [Layer(layer.alpha, GREY, layer.depth_m, False) for layer in studio.person()]
    if start == "scan":
        studio.scan(dummy)
    for studio.light in (1, 1, 0.7, 0.7, 0.8, (1, 0.9, 0.8), 1.1):
        assert not studio.shoot(dummy).any()


@each_method
def test_a_chair_that_was_moved_is_nobody(method):
    studio = studio_for(method)
    studio.scan()
    chair = Layer(studio.box(-0.2, 0.4, 0.2, 2), GREY, 1.1, False)
    assert not any(studio.shoot([chair]).any() for _ in range(5))


@each_method
def test_the_room_is_not_shown_where_the_speaker_was(method):
    studio = studio_for(method, networks=None)
    studio.scan()
    assert studio.shoot(studio.person(-0.4), 3).any()
    studio.shoot(studio.person(0.1))
    assert studio.leak < 0.01
    assert not any(studio.shoot([]).any() for _ in range(3))


@each_method
def test_a_knock_or_a_lamp_does_not_show_the_room(method):
    studio = studio_for(method)
    studio.scan()
    for frame, _ in enumerate(sway(studio, 10)):
        assert studio.leak < 0.5, frame
        studio.light = 0.7 if frame >= 2 else 1
        if frame == 6:
            studio.redecorate()


@each_method
def test_depth_parts_a_passer_by_from_the_speaker(method):
    studio = studio_for(method, networks=None)
    studio.scan()
    for frame in range(8):
        studio.shoot([*studio.person(0.5 - 0.03 * frame, 1.6, speaker=False), *studio.person()])
        assert studio.leak < 0.2
    assert studio.error < 2


@each_method
def test_a_click_chooses_one_of_two(method):
    studio = studio_for(method, networks=None)
    studio.scan()
    left, right = studio.person(-0.4, 1.0), studio.person(0.45, 1.0)
    studio.shoot([*left, *right], 2)
    assert min(studio.shown(left), studio.shown(right)) > 0.9
    studio.segmenter.choose(0.75, 0.7)
    studio.shoot([*left, *right], 2)
    assert (studio.shown(left), round(studio.shown(right))) == (0, 1)


@pytest.mark.parametrize(
    ("method", "need"),
    [(method, "needs depth") for method in ("boucher", "range")]
    + [(method, "needs a scan") for method in ("background-cut", "gmm", "pbas", "temporal")]
    + [(method, "needs a stereo camera") for method in STEREO],
)
def test_without_its_input_it_says_so_and_shows_nothing(method, need):
    studio = Studio(method=method, networks=None, use_depth=False)
    assert not studio.shoot(studio.person(), 2).any()
    assert need in studio.matte.lacking


@pytest.mark.parametrize(
    ("method", "parameter"),
    [
        (method, one)
        for method in PAPERS
        for one in METHODS[method].parameters
        if one.name not in SUBTLE
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_each_parameter_changes_the_picture(method, parameter):
    """Of a speaker who is hard to find: partly the wall's colour, and close to it."""
    mattes = []
    for value in parameter.low, parameter.high:
        studio = studio_for(method, networks=None, parameters={parameter.name: value})
        studio.has_depth = method in ("boucher", "range")
        studio.scan()
        faint = studio.wallpaper + 30 * studio.y[..., None] * studio.x[..., None] + 8
        faint[::8, :, 0] += 60  # in stripes, which only coherence joins
        cloak = Layer(studio.box(-0.1, 0.5, 0.7, 2), faint, 1.1)
        for _ in sway(studio, 6, cloak):
            mattes.append(studio.alpha)
    assert np.abs(np.subtract(mattes[:6], mattes[6:])).sum() > 10


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([method for method in PAPERS if method in AT_HAND]),
    st.tuples(st.integers(16, 70), st.integers(16, 70)),
    st.lists(st.sampled_from(["black", "white", "noise", "block"]), min_size=4, max_size=4),
    st.sampled_from([0.001, 0.06, 0.5]),
    st.floats(0, 1),
)
def test_any_frames_give_a_matte(method, size, kinds, baseline_m, share):
    parameters = {p.name: p.low + share * (p.high - p.low) for p in METHODS[method].parameters}
    studio = Studio(size, method=method, parameters=parameters, margin=share)
    random, shape = np.random.default_rng(0), (*size[::-1], 3)

    def frame(kind):
        color = random.integers(0, 256, shape, np.uint8)
        if kind != "noise":
            color[:] = 255 * (kind == "white")
        if kind == "block":
            color[size[1] // 3 :, size[0] // 3 : -size[0] // 4] = 200, 60, 90
        depth = np.uint16(color[..., 2] > 0) * (600 + 4 * color[..., 1].astype(np.uint16))
        right, studio.count = np.roll(color, -2, 1), studio.count + 1
        return Frame(
            color, studio.count / 30, Lens.usual(*size), depth, 0.001, None, right, baseline_m
        )

    studio.segmenter.use_scan([frame(kinds[0])])
    for kind in kinds[1:]:
        studio.segment(frame(kind))
        assert studio.alpha.shape == shape[:2]
        assert studio.matte.speaker.any() or not studio.alpha.any()


@pytest.mark.parametrize("accident", ["lamp", "cover"])
@each_method
def test_it_recovers_from_a_lamp_and_a_covered_lens_within_two_seconds(method, accident):
    studio = studio_for(method, fps=10)
    studio.scan()
    list(sway(studio, 4))
    if accident == "lamp":
        pool = (1 - np.hypot(studio.x + 0.5, studio.y - 0.3) / 0.8).clip(0, 1)
        studio.light = 1 + pool[..., None] * (0.6, 0.5, 0.4)
    else:
        studio.light, studio.has_depth = 0.03, False
        assert not studio.shoot([], 3).any()
        studio.light, studio.has_depth = 1.0, True
    assert all(studio.leak < 1 for _ in sway(studio, 20))
    assert studio.error < 2
