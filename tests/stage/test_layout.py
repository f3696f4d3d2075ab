import numpy as np
import pytest

from tests.stage.rig import (
    BLACK,
    BLUE,
    SPEAKER,
    WHITE,
    box_of,
    figure,
    matte_of,
    near,
    write_deck,
)


@pytest.fixture
def deck(tmp_path):
    return write_deck(tmp_path / "deck.pdf", [BLUE])


def middle_x(rgb):
    left, _, width, _ = box_of(rgb, SPEAKER)
    return (left + width / 2) / rgb.shape[1]


def test_the_speaker_is_mirrored_in_front_of_slides_and_the_slide_never(rig, deck):
    matte = matte_of(*figure(x=0.7))
    assert middle_x(rig().rgb(matte)) == pytest.approx(0.7, abs=0.01)
    for mirror, x in (True, 0.3), (False, 0.7):
        made = rig(slides=deck, mirror=mirror).rgb(matte)
        assert middle_x(made) == pytest.approx(x, abs=0.01)
        assert box_of(made, WHITE)[:2] == (0, 0)


@pytest.mark.parametrize("seat", [0.3, 0.5, 0.7])
@pytest.mark.parametrize(("layout", "x"), [("left", 0.17), ("right", 0.83), ("beside", 0.86)])
def test_a_side_layout_holds_the_speaker_wherever_they_sit(rig, deck, layout, x, seat):
    made = rig(slides=deck, layout=layout).rgb(matte_of(*figure(x=seat)))
    assert middle_x(made) == pytest.approx(x, abs=0.01)
    assert near(made[-1], SPEAKER, 40).any()


def test_beside_shrinks_the_slide_without_stretching_it(rig, deck):
    stage = rig(slides=deck, layout="beside")
    for made in stage.rgb(), stage.backdrop():
        left, _, width, height = box_of(made, BLUE)
        assert width / height == pytest.approx(16 / 9, abs=0.03)
        assert left + width < box_of(stage.rgb(), SPEAKER)[0]


def test_the_bubble_is_a_circle_around_the_head(rig, deck):
    made = rig((640, 360), slides=deck, layout="bubble").rgb(matte_of(*figure(x=0.3)))
    left, top, width, height = box_of(made, BLACK, 20)
    assert width == pytest.approx(height, abs=4) and left > 480 and top > 200
    assert near(made[top + height // 2, left + width // 2], SPEAKER)
    assert near(made[top, left], BLUE) and not near(made[top + height + 4 :], SPEAKER, 60).any()


@pytest.mark.parametrize("fps", [15, 60])
def test_a_change_of_layout_glides_for_the_same_time_at_any_rate(rig, fps):
    stage = rig(layout="left")
    path = [middle_x(stage.rgb())]
    stage.set(layout="right")
    path += [middle_x(stage.rgb(step_s=1 / fps)) for _ in range(fps // 2)]
    assert (np.diff(path) >= -0.005).all() and np.diff(path).max() < 3.2 / fps
    assert 0.3 < path[round(0.18 * fps)] < 0.7 and path[-1] == pytest.approx(0.83, abs=0.01)


@pytest.mark.parametrize("layout", ["full", "left", "right", "beside", "bubble"])
def test_a_drag_starts_where_the_layout_was(rig, deck, layout):
    stage = rig(slides=deck, layout=layout)
    before, placement = stage.rgb(matte_of(*figure(x=0.4))), stage.stage.placement
    stage.set(**placement.as_custom())
    assert np.abs(stage.settled().astype(int) - before).max() <= 3
    stage.set(**placement.as_custom(dx=0.05))
    assert middle_x(stage.rgb()) == pytest.approx(middle_x(before) + 0.05, abs=0.01)


def test_the_placement_says_where_the_pixels_are(rig, deck):
    stage = rig(slides=deck, layout="custom", speaker_x=0.3, speaker_y=0.75, speaker_scale=0.5)
    made, placement = stage.rgb(matte_of(*figure(x=0.7))), stage.stage.placement
    box = np.array(box_of(made, SPEAKER)) / (320, 180, 320, 180)
    assert stage.stage.speaker_box == pytest.approx(box, abs=0.015)
    assert placement.to_camera(middle_x(made), 0.7) == pytest.approx((0.7, 0.4), abs=0.015)
    assert placement.to_output(*placement.to_camera(0.2, 0.9)) == pytest.approx((0.2, 0.9))


def test_a_cut_in_plain_view_fades_and_one_at_the_edge_does_not(rig):
    everything = matte_of(np.full((180, 320, 3), 255, np.uint8), np.full((180, 320), 255, np.uint8))
    made = rig(layout="custom", speaker_y=0.75, speaker_scale=0.5).rgb(everything)[..., 0]
    assert np.abs(np.diff(made[150].astype(int))).max() < 60
    assert np.abs(np.diff(made[:, 160].astype(int))).max() < 60
    assert made[-1, 160] > 250


def test_auto_framing_ignores_swaying_and_follows_a_move_smoothly(rig):
    stage = rig(auto_frame=True)

    def camera_x(x):
        stage.picture(matte_of(*figure(x=x, radius=0.08)))
        return stage.stage.placement.camera.x

    assert len({camera_x(0.5 + 0.03 * np.sin(i)) for i in range(20)}) == 1
    assert box_of(stage.rgb(), SPEAKER, 110)[2] == pytest.approx(0.28 * 180, abs=4)
    path = [camera_x(0.65) for _ in range(90)]
    assert (np.diff(path) <= 0).all() and np.abs(np.diff(path)).max() < 0.02
    assert middle_x(stage.rgb()) == pytest.approx(0.5, abs=0.02)
