import inspect
import tracemalloc
from random import Random

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.stage.warm_up import warm_up
from assets.sample_deck import SAMPLE_DECK
from gpu_kernels import compose
from gpu_kernels.cpu import HOST, CpuBackend
from tests.pictures import write_picture
from tests.stage.rig import (
    BLACK,
    BLUE,
    GREEN,
    ROOM,
    SPEAKER,
    Rig,
    box_of,
    figure,
    matte_of,
    near,
    write_deck,
)

LAYOUTS = "full", "left", "right", "bubble", "beside", "slide-only", "custom"


def smooth_noise(seed, size, channels):
    coarse = np.random.default_rng(seed).integers(40, 215, (9, 16, channels), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("output", [(320, 180), (480, 270), (224, 126), (64, 36)])
def test_it_agrees_with_a_plain_blend_in_rgb(rig, output):
    rgb, alpha = smooth_noise(0, (320, 180), 3), smooth_noise(1, (320, 180), 1)
    cover = alpha[..., None] / 255 * 0.8
    expected = cv2.resize(cover * rgb + (1 - cover) * BLUE, output, interpolation=cv2.INTER_AREA)
    matte = matte_of(rgb, alpha)
    made = rig(output, background="#" + bytes(BLUE).hex(), opacity=0.8).rgb(matte)
    assert np.abs(made - expected).mean() < (5 if output == (64, 36) else 2)


def test_an_unmoved_speaker_keeps_every_pixel(rig):
    rgb = np.random.default_rng(0).integers(0, 256, (180, 320, 3), np.uint8)
    matte = matte_of(rgb, np.full((180, 320), 255, np.uint8))
    assert np.array_equal(rig().picture(matte).i420[:180], matte.foreground.y)


@pytest.mark.parametrize("camera", [(320, 240), (180, 320), (1280, 720), (322, 182)])
@pytest.mark.parametrize("output", [(320, 180), (241, 241), (640, 360)])
def test_a_round_head_stays_round_and_whole(rig, camera, output):
    made = rig(output).rgb(matte_of(*figure(camera)))
    left, top, width, _ = box_of(made, SPEAKER, 110)
    assert made.shape[:2] == tuple(side + side % 2 for side in output[::-1])
    assert width == pytest.approx(0.3 * len(made), abs=3)
    assert top == pytest.approx(0.25 * len(made), abs=2)
    assert left + width / 2 == pytest.approx(made.shape[1] / 2, abs=2)


def test_fine_stripes_shrink_to_grey_without_shimmer(rig):
    rgb = np.zeros((720, 1280, 3), np.uint8)
    rgb[:, ::2] = 255
    made = rig((272, 154)).rgb(matte_of(rgb, np.full((720, 1280), 255, np.uint8)))
    assert near(made[:, 4:-4], (128, 128, 128), 4).all()


sides = st.integers(8, 150).map(lambda half: 2 * half)
moves = st.fixed_dictionaries(
    {
        "layout": st.sampled_from(LAYOUTS),
        "speaker_x": st.floats(-0.5, 1.5),
        "speaker_y": st.floats(-0.5, 1.5),
        "speaker_scale": st.floats(0.1, 3),
        "custom_style": st.sampled_from(["plain", "bubble", "beside"]),
        "auto_frame": st.booleans(),
    }
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.tuples(sides, sides), st.lists(st.tuples(sides, sides, moves), min_size=1, max_size=4))
def test_no_size_or_move_lets_the_room_through(output, steps):
    """A grey speaker over black gives a grey picture. The room is the only thing with a colour."""
    rig = Rig(output)
    for width, height, move in steps:
        alpha, heads = figure((width // 2, height // 2))[1:]
        alpha = alpha.repeat(2, 0).repeat(2, 1)
        rgb = np.where(alpha[..., None] > 0, 200, ROOM).astype(np.uint8)
        made = rig.set(**move).picture(matte_of(rgb, alpha, heads), 0.2)
        assert np.abs(made.i420[output[1] :].astype(int) - 128).max() <= 2


class EveryTile(CpuBackend):
    def run(self, *args, tiles=None):
        super().run(*args)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.tuples(sides, sides),
    st.booleans(),
    st.lists(moves, min_size=1, max_size=3),
    st.integers(0, 999),
)
def test_skipping_tiles_changes_no_pixel(output, same_size, steps, seed):
    """Specks come and go for longer than a canvas takes to come round again."""
    random = Random(seed)
    camera = output if same_size else (2 * random.randint(8, 150), 2 * random.randint(8, 150))
    rigs = [Rig(output, backend=backend, slides=SAMPLE_DECK) for backend in (HOST, EveryTile())]
    for move in [{}, *steps]:
        move = {**move, "mirror": random.random() < 0.5}
        for _ in range(3):
            alpha = np.zeros(camera[::-1], np.uint8)
            for _ in range(4):
                alpha[random.randrange(camera[1]) :, random.randrange(camera[0]) :][:3, :3] = 255
            matte = matte_of(figure(camera)[0], alpha)
            skipping, thorough = (rig.set(**move).picture(matte, 0.15).i420 for rig in rigs)
            assert np.array_equal(skipping, thorough)
    for rig in rigs:
        rig.stage.close()


@pytest.mark.parametrize("scale", [0.2, 0.45, 0.9, 2.5])
def test_nothing_of_an_earlier_frame_lingers(rig, tmp_path, scale):
    deck = write_deck(tmp_path / "deck.pdf", [GREEN])
    used, fresh = (rig(slides=deck, layout="custom", speaker_scale=scale) for _ in range(2))
    for _ in range(4):
        used.picture(matte_of(figure()[0], np.full((180, 320), 255, np.uint8)))
    matte = matte_of(*figure(x=0.45))
    assert np.array_equal(used.picture(matte).i420, fresh.picture(matte).i420)


def test_a_picture_survives_the_next_three(rig):
    stage = rig()
    first = stage.picture()
    kept = first.i420.copy()
    for _ in range(3):
        stage.set(background="green").picture()
    assert np.array_equal(first.i420, kept)


def test_nobody_hidden_and_slide_only_all_give_the_backdrop_alone(rig):
    nobody = matte_of(figure()[0], np.zeros((180, 320), np.uint8))
    assert near(rig(layout="bubble").rgb(nobody), BLACK, 0).all()
    assert near(rig(layout="slide-only").rgb(), BLACK, 0).all()
    stage = rig()
    assert near(stage.rgb(), SPEAKER).any()
    assert near(stage.set(hidden=True).rgb(), BLACK, 0).all()


def test_the_cutout_has_straight_alpha(rig):
    rgb, alpha, _ = figure()
    stage = rig(opacity=0.5, background="studio")
    stage.picture(matte_of(rgb, alpha))
    rgba = stage.stage.cutout(stage.matte)
    assert np.abs(rgba[..., 3] - alpha / 2).max() <= 1
    assert near(rgba[72, 160, :3], SPEAKER, 6)
    assert not rgba[alpha == 0].any()


@pytest.mark.parametrize("choice", [{}, {"layout": "bubble"}, {"background": "hills"}])
def test_a_frame_allocates_no_picture(rig, choice):
    stage, matte = rig((1280, 720), **choice), matte_of(*figure((1280, 720)))
    stage.picture(matte)
    tracemalloc.start()
    stage.picture()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1280 * 720 / 4


def test_light_matching_is_gentle_and_can_be_switched_off(rig, tmp_path):
    write_picture(tmp_path / "blue.png", np.full((90, 160, 3), BLUE[::-1], np.uint8))
    stage = rig(background=str(tmp_path / "blue.png"))
    matched, plain = stage.rgb()[72, 160], stage.set(match_light=False).rgb()[72, 160]
    assert near(plain, SPEAKER, 2)
    assert matched[2] / matched[0] > plain[2] / plain[0] and matched[0] < plain[0]
    assert near(matched, plain, 20)
    assert near(rig(background="green").rgb()[72, 160], SPEAKER, 2)


def striped_room(period_px):
    rgb, alpha, heads = figure((640, 360))
    stripes = np.where(np.arange(640) // (period_px // 2) % 2, 220, 30).astype(np.uint8)
    return np.where(alpha[..., None] > 0, rgb, stripes[:, None]), alpha, heads


def test_blur_wipes_out_writing_and_leaves_no_halo(rig):
    rgb, alpha, heads = striped_room(16)
    made = rig((640, 360), background="blur").rgb(matte_of(rgb, alpha, heads)).astype(int)
    room = made[cv2.dilate(alpha, np.ones((5, 5))) == 0]
    assert room.std() < 6 and room.mean() == pytest.approx(125, abs=6)
    assert np.ptp(room, axis=1).max() <= 4  # grey, with none of the speaker's yellow
    assert near(made[144, 320], SPEAKER)


def test_blur_grows_with_distance(rig):
    rgb, alpha, heads = striped_room(128)
    depth_m = np.where(alpha > 0, 1.0, np.where(np.arange(640) < 320, 1.2, 4.0))
    made = rig((640, 360), background="blur").rgb(matte_of(rgb, alpha, heads, depth_m))
    assert made[:, 40:200].std() > 1.5 * made[:, 440:600].std() > 0


def test_the_backdrop_alone_has_nothing_of_the_blurred_room(rig):
    stage = rig(background="blur")
    assert near(stage.rgb()[0, 0], ROOM)
    alone = stage.backdrop()
    assert near(alone, alone[0, 0], 0).all() and not near(alone[0, 0], ROOM, 60)
    assert np.array_equal(stage.set(hidden=True).rgb(), alone)


def test_the_warm_up_runs_every_kernel_that_a_call_can_need():
    ran = set()

    class Noting(CpuBackend):
        def run(self, kernel, *args, **options):
            ran.add(kernel.__name__)
            super().run(kernel, *args, **options)

    warm_up(Noting())
    defined = inspect.getmembers(compose, lambda f: inspect.getmodule(f) is compose)
    assert ran == {name for name, _ in defined if name[0] != "_"}


def test_blur_shows_nothing_of_the_room_without_a_speaker(rig):
    stage, (rgb, alpha, _) = rig(background="blur"), figure()
    present, alone = stage.matte, stage.backdrop()
    for _ in range(2):
        assert near(stage.rgb(present)[0, 0], ROOM)
        for _ in range(5):  # on each of the canvases
            assert np.array_equal(stage.rgb(matte_of(rgb, 0 * alpha)), alone)
    assert np.array_equal(stage.set(opacity=0).rgb(present), alone)
    assert np.array_equal(stage.set(opacity=1, layout="slide-only").settled(), alone)


@pytest.mark.parametrize("wall_m", [None, 1.05, 4.0])
def test_blur_wipes_out_letters_a_quarter_of_the_frame_high(rig, wall_m):
    rgb, alpha, heads = figure((640, 360))
    bars = np.where(np.arange(360) // 18 % 2, 235, 20).astype(np.uint8)  # an E is five of them
    rgb = np.where(alpha[..., None] > 0, rgb, bars[:, None, None])
    depth_m = wall_m and np.where(alpha > 0, 1.0, wall_m)
    made = rig((640, 360), background="blur").rgb(matte_of(rgb, alpha, heads, depth_m))
    assert np.ptp(made[90:270, 80]) <= 2
