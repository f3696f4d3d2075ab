"""What belongs to the speaker, and what does not."""

from dataclasses import replace

import numpy as np
import pytest

from segmentation.person.networks import Inference
from tests.segmentation.studio import BEST, NETWORKS, SHIRT, SKIN, Layer, ReddishMatting, Studio

BLUE = 30, 60, 170


def sway(frame):
    return 0.04 * np.sin(frame / 5)


@pytest.mark.parametrize("networks", [NETWORKS, None])
def test_the_speaker_is_whole_in_the_first_frame(networks):
    studio = Studio(networks=networks)
    studio.shoot(studio.person())
    assert studio.error < 0.6


@pytest.mark.parametrize("networks", [NETWORKS, None])
def test_an_empty_room_gives_an_empty_matte(networks):
    studio = Studio(networks=networks)
    cabinet = Layer(studio.box(0.2, 0.3, 0.7, 2), BLUE, 1.3, speaker=False)
    for _ in range(10):
        assert not studio.shoot([cabinet]).any()


def test_a_held_book_stays_when_it_is_held_still():
    studio = Studio()
    for frame in range(150):
        x = 0.3 + 0.01 * min(frame, 15)
        book = Layer(studio.box(x, 0.35, x + 0.25, 0.65), BLUE, 0.7)
        arm = Layer(studio.box(x + 0.08, 0.6, x + 0.17, 2), SKIN, 0.72)
        studio.shoot([*studio.person(-0.1), arm, book])
        assert frame < 3 or studio.shown([book, arm]) > 0.95, frame


def test_a_hand_too_close_to_measure_is_kept():
    studio = Studio()
    studio.shoot(studio.person(-0.3), frames=12)
    glove = Layer(np.maximum(studio.disc(0.25, 0.5, 0.2), studio.box(0.15, 0.5, 0.35, 2)), BLUE, 0)
    studio.shoot([*studio.person(-0.3), glove], frames=3)
    assert studio.shown([glove]) > 0.95


def test_the_gap_between_arm_and_body_is_open():
    studio = Studio()
    arm = np.maximum(studio.box(0.37, 0.6, 0.47, 2), studio.box(0.2, 0.6, 0.47, 0.7))
    studio.shoot([*studio.person(), Layer(arm, SHIRT, 0.92)], frames=3)
    assert studio.shown([Layer(studio.box(0.3, 0.75, 0.355, 1), 0, 0)]) < 0.05
    assert studio.shown([Layer(arm, 0, 0)]) > 0.95


def test_a_desk_and_a_mug_are_left_out():
    studio = Studio()
    top = np.clip(0.8 - 2.5 * (studio.y - 0.86), 0.4, 0.8)
    desk = Layer(studio.box(-2, 0.86, 2, 2), (150, 150, 120), top, speaker=False)
    mug = Layer(studio.box(-0.7, 0.7, -0.57, 0.92), (230, 232, 235), 0.65, speaker=False)
    for frame in range(15):
        studio.shoot([*studio.person(sway(frame)), desk, mug])
        assert studio.leak < 0.1
    assert studio.error < 0.6


def test_a_chair_that_the_network_takes_for_the_body_is_left_out():
    studio = Studio()
    chair = Layer(studio.box(-0.45, 0.55, 0.45, 2), (110, 70, 110), 1.06, speaker=False)
    for frame in range(15):
        studio.shoot([chair, *studio.person(sway(frame))])
        assert studio.leak < 0.3
    assert studio.error < 0.8


def test_a_lamp_that_touches_the_outline_is_let_go():
    studio = Studio()
    lamp = Layer(studio.box(0.27, 0.3, 0.5, 2), BLUE, 0.85, speaker=False)
    studio.shoot([*studio.person(), lamp], frames=40)
    assert studio.shown([lamp]) < 0.1


def test_a_wall_just_behind_and_the_shadow_on_it_are_left_out():
    studio = Studio(wall_m=1.08)
    for frame in range(20):
        person = studio.person(sway(frame))
        outline = np.maximum.reduce([layer.alpha for layer in person])
        shadow = Layer(0.3 * np.roll(outline, 14, 1), 0, 1.08, speaker=False)
        studio.shoot([shadow, *person])
        assert studio.leak < 0.1
    assert studio.error < 0.6


@pytest.mark.parametrize("networks", [NETWORKS, BEST, None], ids=["light", "best", "no network"])
def test_half_a_body_is_shown_as_it_enters(networks):
    studio = Studio(networks=networks)
    studio.shoot([], frames=10)
    for x in np.arange(-1.2, -0.88, 0.04):
        studio.shoot(studio.person(x))
    assert studio.shown(studio.person(x)) > 0.95


def test_someone_near_is_shown_as_they_cross_the_sensors_blind_strip():
    studio = Studio()
    studio.shoot([], frames=10)
    for edge in (-0.75, -0.7, -0.62, -0.55):
        coat = Layer(studio.box(-2, 0.4, edge, 2), BLUE, np.where(studio.x < -0.74, 0, 0.55))
        studio.shoot([coat])
    assert studio.shown([coat]) > 0.9
    assert not studio.shoot([coat], frames=30).any()  # no network has confirmed it


def test_what_moves_in_an_empty_room_is_nobody():
    studio = Studio()
    for frame in range(20):
        coat = [replace(layer, color=BLUE) for layer in studio.person(3 * sway(frame))]
        assert not studio.shoot(coat).any()


def test_a_hand_of_the_walls_colour_is_kept_by_depth():
    studio = Studio()
    hand = np.maximum(studio.disc(0.42, 0.4, 0.07), studio.box(0.38, 0.4, 0.46, 0.8))
    arm = np.maximum(hand, studio.box(0.2, 0.72, 0.46, 0.8))
    studio.wallpaper = np.where(studio.x[..., None] > 0.33, np.float32(BLUE), studio.wallpaper)
    studio.shoot(studio.person(), frames=5)
    studio.shoot([*studio.person(), Layer(arm, BLUE, 0.85)], frames=5)
    assert studio.shown([Layer(studio.disc(0.42, 0.4, 0.04), 0, 0)]) > 0.9


def test_an_arm_that_points_back_at_the_wall_is_kept():
    studio = Studio()
    back = np.clip(0.93 + 1.0 * (studio.x - 0.28), 0.93, 1.4)
    arm = Layer(studio.box(0.2, 0.6, 0.72, 0.68), SKIN, back)
    studio.shoot([arm, *studio.person()], frames=5)
    assert studio.shown([arm]) > 0.9


def test_what_the_network_half_sees_in_an_empty_room_is_not_shown():
    def unsure(rgb):
        return [0.85 * NETWORKS.selfie(rgb)[0]]

    unsure.input_shape = NETWORKS.selfie.input_shape
    studio = Studio(networks=replace(NETWORKS, selfie=unsure, portrait=unsure))
    poster = [replace(layer, depth_m=studio.wall_m) for layer in studio.person(speaker=False)]
    for _ in range(10):
        assert not studio.shoot(poster).any()


def test_a_chair_stays_out_when_only_a_sliver_of_it_shows():
    studio = Studio()
    for half_width in np.linspace(0.45, 0.345, 30):
        chair = Layer(studio.box(-half_width, 0.62, half_width, 2), (110, 70, 110), 1.06, False)
        studio.shoot([chair, *studio.person()])
        assert studio.leak < 0.3


def test_what_lies_at_the_speakers_feet_is_not_shown_even_at_first():
    studio = Studio(wall_m=3.5)
    crate = Layer(studio.box(0.1, 0.8, 0.6, 0.95), BLUE, 2.2, speaker=False)
    for _ in range(3):
        studio.shoot([crate, *studio.person(depth_m=2.3)])
        assert studio.leak < 0.1


@pytest.mark.parametrize("half_width", [2, 0.6])
def test_a_desk_that_the_network_takes_for_shoulders_is_left_out(half_width):
    def blind_to_the_sides(rgb):
        (alpha,) = NETWORKS.selfie(rgb)
        return [alpha * (alpha[: int(0.7 * len(alpha))].max(0) > 0.5)]

    blind_to_the_sides.input_shape = NETWORKS.selfie.input_shape
    studio = Studio(
        networks=replace(NETWORKS, selfie=blind_to_the_sides, portrait=blind_to_the_sides)
    )
    top = np.clip(0.8 - 1.8 * (studio.y - 0.82), 0.4, 0.8)
    desk = Layer(studio.box(-half_width, 0.82, half_width, 2), (170, 130, 90), top, speaker=False)
    for frame in range(15):
        studio.shoot([*studio.person(sway(frame)), desk])
        assert studio.leak < 0.1


def test_a_speckled_desk_that_the_network_takes_for_shoulders_is_left_out():
    studio = Studio()
    speckled = 0.5 * (np.random.default_rng(0).random(studio.x.shape) > 0.3)
    desk = Layer(studio.box(-2, 0.86, 2, 2), (170, 130, 90), speckled, speaker=False)
    for frame in range(15):
        studio.shoot([*studio.person(sway(frame)), desk])
        assert studio.leak < 0.1


def test_a_bare_arm_is_kept_before_a_beige_wall_though_it_is_still_and_the_network_misses_it():
    def sees_shirts(rgb):
        return NETWORKS.selfie(rgb * (rgb[..., 1:2] < 0.45))

    sees_shirts.input_shape = NETWORKS.selfie.input_shape
    studio = Studio(networks=replace(NETWORKS, selfie=sees_shirts, portrait=sees_shirts))
    studio.wallpaper = np.where(studio.x[..., None] > 0.33, np.float32(SKIN), studio.wallpaper)
    arm = np.maximum(studio.box(0.4, 0.3, 0.48, 0.8), studio.box(0.2, 0.72, 0.48, 0.8))
    studio.shoot([*studio.person(), Layer(arm, SKIN, 0.85)], frames=30)
    assert studio.shown([Layer(arm, 0, 0)]) > 0.9


def test_a_mug_that_a_lifted_hand_uncovers_is_left_out():
    studio = Studio()
    mug = Layer(studio.box(0.42, 0.75, 0.56, 2), BLUE, 0.8, speaker=False)
    studio.shoot(
        [mug, *studio.person(), Layer(studio.box(0.39, 0.7, 0.59, 2), SKIN, 0.7)], frames=5
    )
    studio.shoot([mug, *studio.person()], frames=10)
    assert studio.shown([mug]) < 0.05


def test_a_mug_that_the_network_comes_to_half_see_is_left_out():
    class Wavering(ReddishMatting):
        belief = 0.0

        def infer(self, rgb, state):
            alpha = super().infer(rgb, state).alpha
            alpha = np.maximum(alpha, np.float32(self.belief) * (rgb.min(2) > 0.88))
            return Inference(alpha, np.array([0 * alpha, alpha]), [])

    studio = Studio(networks=replace(NETWORKS, matting=(network := Wavering())))
    mug = Layer(studio.box(0.27, 0.75, 0.37, 2), (250, 252, 255), 0.75, speaker=False)
    for frame in range(45):
        network.belief = 0.8 * (frame > 25)
        studio.shoot([*studio.person(), mug])
        assert studio.shown([mug]) < 0.25, frame
    assert studio.segmenter.detect(studio.frame, studio.tuning).person[80, 110]


def test_a_bottle_that_was_put_down_is_let_go():
    studio = Studio(fps=5)
    studio.shoot(studio.person(), frames=5)
    bottle = Layer(studio.box(0.42, 0.6, 0.56, 2), BLUE, 0.7)
    studio.shoot([*studio.person(), bottle], frames=3)
    assert studio.shown([bottle]) > 0.9
    studio.shoot([*studio.person(), bottle], frames=50)
    assert studio.shown([bottle]) < 0.05


def webcam_that_knows_its_room():
    studio = Studio(networks=BEST)
    studio.has_depth = False
    studio.shoot(studio.person(-0.2), frames=100)
    return studio


def raised_arm(studio, top):
    return Layer(studio.box(0.5, top, 0.6, 2), SKIN, 0.7)


def test_a_webcam_shows_a_book_that_is_lifted_into_view_and_held_still():
    studio = webcam_that_knows_its_room()
    for frame in range(60):
        top = max(1 - 0.04 * frame, 0.25)
        book = Layer(studio.box(0.42, top, 0.68, top + 0.3), (240, 240, 60), 0.7)
        studio.shoot([*studio.person(-0.2), raised_arm(studio, top + 0.28), book])
        assert studio.leak < 0.05
        assert frame < 25 or studio.shown([book]) > 0.95, frame


@pytest.mark.parametrize("lit_from", [100, 125], ids=["before", "while the hand is there"])
def test_a_webcam_does_not_take_a_screen_behind_a_hand_for_a_held_thing(lit_from):
    studio = Studio(networks=BEST)
    studio.has_depth = False
    screen = Layer(studio.box(0.42, 0.15, 0.72, 0.5), (240, 240, 250), 2.2, speaker=False)
    for frame in range(150):
        arm = raised_arm(studio, np.clip(1 - 0.05 * (frame - 103), 0.45, 2))
        studio.shoot([screen] * (frame >= lit_from) + [*studio.person(-0.2), arm])
        assert studio.leak < 0.05, frame


@pytest.mark.parametrize(("color", "is_shown"), [(SKIN, True), ((200, 60, 170), False)])
def test_a_webcam_fills_in_what_the_network_half_sees_only_if_it_is_skin(color, is_shown):
    class Blurred(ReddishMatting):
        def infer(self, rgb, state):
            is_thing = np.abs(rgb / (rgb[..., :1] + 0.01) - np.divide(color, color[0])).max(2) < 0.1
            is_thing[: int(0.6 * len(rgb))] = False  # the face
            alpha = np.where(is_thing, np.float32(0.3), super().infer(rgb, state).alpha)
            return Inference(alpha, np.array([0 * alpha, alpha]), [])

    studio = Studio(networks=replace(NETWORKS, matting=Blurred()))
    studio.has_depth = False
    studio.shoot(studio.person(), frames=20)
    studio.shoot([*studio.person(), Layer(studio.box(0.26, 0.7, 0.5, 0.9), color, 0.7)])
    inside = studio.shown([Layer(studio.box(0.35, 0.73, 0.47, 0.87), 0, 0)])
    assert inside > 0.9 if is_shown else inside < 0.4


def test_a_webcam_does_not_take_the_hard_shadow_of_a_hand_for_a_held_thing():
    studio = webcam_that_knows_its_room()
    for frame in range(40):
        top = max(1 - 0.04 * frame, 0.25)
        shadow = Layer(0.55 * studio.box(0.42, top, 0.68, top + 0.3), 0, 2.2, speaker=False)
        studio.shoot([shadow, *studio.person(-0.2), raised_arm(studio, top + 0.28)])
        assert studio.leak < 0.05, frame
