"""On drawn people whose outline is given, so that only the hands are on trial."""

from dataclasses import replace
from math import pi

import numpy as np
import pytest

from segmentation.hands.finder import HandFinder
from segmentation.hands.hand import in_frame
from tests.hands import clips
from tests.hands.clips import Actor, Pose
from tests.hands.trials import dot_in, pointing_at_a_slide
from tests.stage.rig import BLUE, Rig, matte_of, near, write_deck

SIZE = 480, 270
TONES = range(len(clips.SKIN_TONES))
POINTING = Pose(0.5 + 0.1j, 1.2, pointing=True)


def seen(actor, pose, depth=True):
    frame, alpha, tip = actor.frame(pose, 0)
    head = actor.head() if depth else replace(actor.head(), depth_m=0.0)
    return matte_of(frame.color, alpha, (head,), frame.depth / 1000 if depth else None), tip


def turns(actor, poses, depth=True, **settings):
    rig, pages = Rig(SIZE, **{"gestures": True, **settings}), 0
    for pose in poses:
        rig.picture(seen(actor, pose, depth)[0], 1 / actor.fps)
        pages += rig.stage.page_turn
    return pages


def held(rig, matte):
    return [rig.picture(matte) for _ in range(12)][-1]


@pytest.mark.parametrize("depth", [True, False])
@pytest.mark.parametrize("tone", TONES)
def test_a_hand_has_its_place_distance_and_direction(tone, depth):
    actor = Actor(tone, 1, SIZE)
    matte, tip = seen(actor, POINTING, depth)
    hand = max(HandFinder().find(matte.rgb, matte, 0), key=lambda hand: -hand.tip.imag)
    assert (
        np.hypot(*(np.multiply(in_frame(hand.tip, matte.grid.shape), SIZE) - tip)) < 0.02 * SIZE[1]
    )
    assert hand.distance_m == pytest.approx(
        actor.distance_m - actor.forward_m, abs=0.03 if depth else 0.35
    )
    assert hand.angle == pytest.approx(actor.side * 1.0, abs=0.3)


def test_no_head_is_taken_for_a_hand():
    actor = Actor(3, 0, SIZE)
    frame, alpha, _ = actor.frame(Pose(0.25 + 2j, pi), 0)
    shift, head = actor.side * SIZE[0] // 3, actor.head()
    twin_alpha = np.roll(alpha, shift, 1)
    rgb = np.where(twin_alpha[..., None] > 0, np.roll(frame.color, shift, 1), frame.color)
    heads = head, replace(head, x=head.x + shift / SIZE[0])
    assert HandFinder().find(rgb, matte_of(rgb, alpha | twin_alpha, heads), 0) == []


def test_a_hand_that_passes_for_a_second_head_is_still_a_hand():
    actor = Actor(3, 0, SIZE)
    matte = seen(actor, Pose(0.33 + 0.05j))[0]
    (hand,) = HandFinder().find(matte.rgb, matte, 0)
    x, y = in_frame(hand.palm, matte.grid.shape)
    doubled = replace(matte, heads=(*matte.heads, replace(actor.head(), x=x, y=y)))
    assert [found.tip for found in HandFinder().find(matte.rgb, doubled, 0)] == [hand.tip]


def test_a_hand_whose_sleeve_the_cut_out_lost_is_found(tmp_path):
    actor = Actor(3, 0, SIZE)
    actor.sleeves = True
    matte, tip = seen(actor, POINTING)
    cell = round(
        tip[0] / SIZE[0] * matte.grid.shape[1]
        - actor.side * 0.3 * matte.grid.focal / actor.distance_m
    )
    matte.speaker[:, cell - 1 : cell + 2] = 0
    dot = dot_in(held(Rig(SIZE, **pointing_at_a_slide(tmp_path)), matte))
    assert np.hypot(*(dot - tip)) < 0.02 * SIZE[1]


def test_a_skin_coloured_shirt_does_not_hide_the_hand(tmp_path):
    actor = Actor(2, 0, SIZE)
    actor.shirt = actor.skin
    matte, tip = seen(actor, POINTING)
    dot = dot_in(held(Rig(SIZE, **pointing_at_a_slide(tmp_path)), matte))
    assert np.hypot(*(dot - tip)) < 0.02 * SIZE[1]


@pytest.mark.parametrize("layout", ["full", "right"])
def test_the_dot_moves_and_mirrors_with_the_speaker(tmp_path, layout):
    rig = Rig(SIZE, pointer=True, layout=layout, slides=write_deck(tmp_path / "a.pdf", [BLUE]))
    actor = Actor(4, 0, SIZE)
    actor.side = 1
    dot = dot_in(held(rig, seen(actor, POINTING)[0]))
    speaker = ~near(rig.set(pointer=False).rgb(), rig.backdrop(), 60)
    rig.stage.close()
    assert dot[0] == pytest.approx(np.nonzero(speaker)[1].min(), abs=0.02 * SIZE[1])


def test_there_is_no_dot_unless_it_is_on_and_a_hand_points(tmp_path):
    actor = Actor(4, 0, SIZE)
    rig = Rig(SIZE, **pointing_at_a_slide(tmp_path)).set(pointer=False)
    pointing = seen(actor, POINTING)[0]
    assert dot_in(held(rig, pointing)) is None
    assert dot_in(held(rig.set(pointer=True), pointing)) is not None
    assert dot_in(rig.set(hidden=True).picture()) is None
    assert dot_in(held(rig.set(hidden=False), seen(actor, Pose(0.25 + 0.55j, pi))[0])) is None


@pytest.mark.parametrize("tone", TONES)
def test_the_gesture_turns_one_page(tone):
    actor = Actor(tone, 2, SIZE, fps=(30, 15)[tone % 2])
    assert turns(actor, clips.grabbing(actor), depth=tone % 3 > 0) == 1


def test_the_gesture_does_nothing_until_it_is_switched_on():
    actor = Actor(4, 2, SIZE, fps=15)
    assert turns(actor, clips.grabbing(actor), gestures=False, pointer=True) == 0


@pytest.mark.parametrize("act", [clips.waving, clips.talking, clips.beating])
@pytest.mark.parametrize("tone", [0, 4, 9])
def test_waving_and_talking_turn_none(tone, act):
    actor = Actor(tone, 3, SIZE, fps=20)
    assert turns(actor, act(actor)) == 0


def test_neither_does_a_fist_that_rises_or_opens_elsewhere():
    actor, palm = Actor(4, 0, SIZE, fps=15), 0.33 + 0.05j
    for last, pages in (Pose(palm), 1), (Pose(palm - 0.08j, closed=1), 0), (Pose(palm + 0.15), 0):
        poses = Pose(palm), Pose(palm, closed=1), last
        assert turns(actor, [pose for pose in poses for _ in range(6)]) == pages


def test_the_feedback_is_for_the_preview_alone():
    actor = Actor(4, 2, SIZE, fps=15)
    on, off, progress = Rig(SIZE, gestures=True), Rig(SIZE), []
    for pose in clips.grabbing(actor):
        matte = seen(actor, pose)[0]
        assert np.array_equal(on.picture(matte, 1 / 15).i420, off.picture(matte, 1 / 15).i420)
        progress += [on.stage.gesture.progress] if on.stage.gesture else []
    assert list(dict.fromkeys(progress)) == pytest.approx([1 / 3, 2 / 3, 1])
