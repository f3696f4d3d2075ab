"""Who is shown."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from app.networks import fetch_light
from segmentation.depth.surfaces import find_surfaces
from segmentation.frame import Frame, Lens
from segmentation.grid import Grid, grid_shape
from segmentation.person.face import find_face
from segmentation.person.heads import Spot
from tests.pictures import read_picture
from tests.segmentation.studio import BEST, NETWORKS, SKIN, Layer, NoFaces, Studio


@pytest.mark.parametrize("networks", [NETWORKS, None])
def test_someone_walking_behind_stays_hidden(networks):
    studio = Studio(networks=networks)
    for x in np.arange(-1.1, 1.1, 0.04):
        studio.shoot([*studio.person(x, 1.6, speaker=False), *studio.person()])
        assert studio.leak < 0.1
        assert studio.error < 1.5  # the two are dressed alike


def test_a_passer_by_does_not_take_the_place_of_a_speaker_who_has_stepped_out():
    studio = Studio()
    studio.shoot(studio.person(), frames=10)
    studio.shoot([], frames=30)
    for x in np.arange(-1.1, 1.1, 0.05):
        assert not studio.shoot(studio.person(x, 1.7, speaker=False)).any()


def test_a_colleague_at_the_back_gives_way_to_the_speaker():
    studio = Studio(wall_m=3.0)
    colleague = studio.person(0.55, 2.0, speaker=False)
    studio.shoot(colleague, frames=10)
    studio.shoot([*colleague, *studio.person(-0.3)], frames=50)
    assert studio.shown(colleague) < 0.02
    assert studio.error < 0.8


@pytest.mark.parametrize("has_depth", [True, False])
def test_two_people_side_by_side_are_both_kept(has_depth):
    studio = Studio()
    studio.has_depth, first = has_depth, None
    for frame in range(40):
        lean = 0.1 * np.sin(frame / 4)  # now one is nearer, now the other
        studio.shoot([*studio.person(-0.42, 1 + lean), *studio.person(0.42, 1 - lean)])
        assert studio.error < 1.5
        assert len(studio.matte.heads) == 2
        first = first or studio.matte.heads[0]
        assert abs(studio.matte.heads[0].x - first.x) < 0.05


def test_a_click_chooses_who_is_shown():
    studio = Studio()
    left, right = studio.person(-0.42, 1.0), studio.person(0.42, 1.5)
    studio.shoot([*left, *right], frames=5)
    assert studio.shown(left) > 0.95 and studio.shown(right) < 0.02
    studio.segmenter.choose(0.74, 0.7)
    studio.shoot([*left, *right], frames=60)
    assert studio.shown(left) < 0.02 and studio.shown(right) > 0.95
    studio.segmenter.choose(0.5, 0.05)
    studio.shoot([*left, *right], frames=3)
    assert studio.shown(left) > 0.95 and studio.shown(right) < 0.02


def test_the_head_is_not_a_raised_hand():
    studio = Studio()
    hand = np.maximum(studio.disc(0.4, 0.15, 0.06), studio.box(0.36, 0.15, 0.44, 0.75))
    arm = Layer(np.maximum(hand, studio.box(0.2, 0.65, 0.44, 0.75)), SKIN, 0.9)
    studio.shoot([*studio.person(), arm], frames=3)
    (head,) = studio.matte.heads
    assert (head.x, head.y, head.radius) == pytest.approx((0.5, 0.4, 0.12), abs=0.04)


def test_the_face_detector_finds_a_real_face_near_where_it_was(shared, models):
    path = shared / "data/recordings/raised-hands/color/000001.jpg"
    color = read_picture(path, cv2.IMREAD_COLOR_RGB)
    frame, detector = Frame(color, 0, Lens.usual(640, 480)), fetch_light(models).face
    rows, columns = grid_shape(color.shape)
    face = find_face(detector, frame, Spot(0.55 * columns, 0.33 * rows, 0.08 * rows))
    assert (face.x / columns, face.y / rows) == pytest.approx((0.5, 0.27), abs=0.03)
    assert find_face(detector, frame, Spot(0.1 * columns, 0.7 * rows, 0.08 * rows)) is None


def test_a_passer_by_in_the_projectors_shadow_stays_hidden():
    studio = Studio()
    studio.scan()
    speaker = studio.person()
    outline = np.maximum.reduce([layer.alpha for layer in speaker])
    shadow = np.roll(outline, -11, 1) > np.roll(outline, -1, 1)
    for x in np.arange(-0.8, 0.1, 0.03):
        passer = [replace(layer, color=(150, 70, 130)) for layer in studio.person(x, 1.6, False)]
        frame = studio.film([*passer, *speaker])
        studio.segment(replace(frame, depth=frame.depth * ~shadow))
        assert studio.leak < 0.05


def test_a_second_speaker_is_shown_as_soon_as_they_step_in():
    studio = Studio()
    first, second = studio.person(-0.5, 1.3), studio.person(0.5, 1.3)
    studio.shoot(first, frames=3)
    studio.shoot([*first, *second], frames=17)
    assert studio.shown(second) > 0.95


def test_a_webcam_hides_someone_who_is_plainly_behind_even_as_they_pass():
    studio = Studio()
    studio.has_depth = False
    for x in np.arange(-0.8, 0.8, 0.025):
        studio.shoot([*studio.person(x, 2.6, speaker=False), *studio.person()])
        assert studio.leak < 1, x  # in full, they would be 6
        assert studio.shown(studio.person()) > 0.97


@pytest.mark.parametrize(
    ("imagers_m", "sides"), [((0.015, 0.065), [5, 0]), ((-0.059, 0.036), [3, 5])]
)
def test_the_shadow_s_side_and_width_follow_from_the_camera(imagers_m, sides):
    near = np.full((20, 80), 0.5, np.float32)
    near[:, 20:60], near[:, 30:50] = 0, 1.5
    shadow = find_surfaces(Grid(np.zeros((3, 20, 80)), near, 100.0, 0), imagers_m).shadow[10]
    assert [shadow[20:30].sum(), shadow[50:60].sum()] == pytest.approx(sides, abs=1)


def test_a_passer_by_stays_hidden_while_depth_drops_out():
    studio = Studio(networks=BEST)
    for frame, x in enumerate(np.arange(-0.9, 0.3, 0.025)):
        studio.has_depth = not 15 <= frame < 30
        studio.shoot([*studio.person(x, 1.6, speaker=False), *studio.person()])
        assert studio.leak < 0.5, frame
        assert studio.shown(studio.person()) > 0.97


@pytest.mark.parametrize("upset", ["none", "lamp", "tilt"])
@pytest.mark.parametrize("has_depth", [True, False])
def test_a_dummy_that_has_never_moved_does_not_take_the_speakers_place(has_depth, upset):
    """Both networks take it for a person."""
    studio = Studio(networks=BEST, wall_m=3.2)
    studio.has_depth = has_depth
    dummy = studio.person(0.6, 2.6, speaker=False)
    studio.shoot([*dummy, *studio.person(-0.3)], frames=30)
    studio.shoot(dummy, frames=15)
    for frame in range(40):
        if upset == "lamp":
            studio.light = 1 + 0.5 * (1 - abs(studio.x - 0.6) / 0.4).clip(0, 1)[..., None]
        shot = studio.film(dummy)
        rows = min(2 * frame, 20) * (upset == "tilt")
        tilted = {name: np.roll(getattr(shot, name), rows, 0) for name in ("color", "depth")}
        studio.segment(replace(shot, **tilted))
        assert not studio.alpha.any(), frame


class AlwaysAFace(NoFaces):
    def __call__(self, rgb):
        boxes, logits = super().__call__(rgb)
        return [boxes, -logits]


@pytest.mark.parametrize(("faces", "is_shown"), [(NoFaces(), True), (AlwaysAFace(), False)])
def test_a_webcam_tells_a_raised_hand_from_someone_small_by_their_face(faces, is_shown):
    studio = Studio(networks=replace(BEST, face=faces))
    studio.has_depth = False
    studio.shoot(studio.person(-0.3), frames=5)
    bare = Layer(np.maximum(studio.disc(0.3, 0.6, 0.08), studio.box(0.25, 0.6, 0.35, 2)), SKIN, 2)
    studio.shoot([bare, *studio.person(-0.3)], frames=3)
    assert round(studio.shown([bare])) == is_shown
