import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.cli import bench
from app.cli.render import retimed
from app.settings import Settings
from tests.marks import on_linux, with_any_name, with_links
from tests.pictures import read_picture, write_picture
from tests.sources.recordings import write_recording, write_video
from tests.stage.rig import write_deck

DEMO = "demo", "--size", "160x90", "--seconds", "0.3", "--no-model", "--backend", "cpu"
ORANGE = 255, 128, 0


def pngs(folder):
    paths = sorted(Path(folder).iterdir())
    assert [path.name for path in paths] == [f"{n:06}.png" for n in range(len(paths))]
    return [read_picture(path, cv2.IMREAD_UNCHANGED) for path in paths]


def tree():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_pictures_and_mattes_agree(downstage):
    arguments = "--background", "#ff8000", "--output", "out", "--alpha", "mattes"
    assert downstage("render", *DEMO, *arguments) == (0, "", [])
    pictures, mattes = pngs("out"), pngs("mattes")
    assert (len(pictures), len(mattes), mattes[0].shape) == (9, 9, (90, 160))
    orange = np.abs(pictures[-1] - np.array(ORANGE[::-1])).max(-1) <= 3
    assert orange[mattes[-1] == 0].mean() > 0.97
    assert orange[mattes[-1] == 255].mean() < 0.01
    assert 0.15 < (mattes[-1] > 127).mean() < 0.35


@pytest.mark.parametrize(
    "name", ["é a.mp4", "-a.MKV", pytest.param("a:b.mov", marks=with_any_name), "new/a.webm"]
)
def test_a_video_has_the_right_colours_and_length(downstage, name):
    assert downstage("render", *DEMO, "--background", "#ff8000", "--output", name) == (0, "", [])
    with av.open(Path(name).resolve()) as video:
        frames = list(video.decode(video=0))
        assert video.duration / av.time_base == pytest.approx(0.3, abs=0.005)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(9) / 30, abs=1e-3)
    assert np.abs(frames[-1].to_ndarray(format="rgb24")[10, 10] - np.array(ORANGE)).max() <= 4


@pytest.mark.parametrize(("name", "decoder"), [("a.mov", "prores"), ("a.webm", "libvpx-vp9")])
def test_a_video_with_alpha_holds_the_speaker_and_nothing_of_the_room(downstage, name, decoder):
    arguments = "--output", "out", "--background", "#000000", "--alpha", name
    assert downstage("render", *DEMO, *arguments) == (0, "", [])
    with av.open(name) as video:
        codec = av.CodecContext.create(decoder, "r")  # FFmpeg's own VP9 decoder skips alpha
        codec = video.streams.video[0].cctx if decoder == "prores" else codec
        frames = [frame for packet in video.demux() for frame in codec.decode(packet)]
    rgba = frames[-1].to_ndarray(format="rgba").astype(int)
    assert len(frames) == 9
    assert rgba[:, :30].max() <= 6
    assert rgba[70:, 70:85, 3].min() >= 250
    on_black = rgba[..., :3] * rgba[..., 3:] / 255
    assert np.abs(on_black - pngs("out")[-1][..., ::-1])[..., 1].mean() < 3
    assert np.abs(on_black - pngs("out")[-1][..., ::-1])[80, 62].max() < 8  # the jacket


def test_prores_has_the_quality_that_is_asked_for(downstage):
    assert downstage("render", *DEMO, "--alpha", "a.mov") == (0, "", [])
    with av.open("a.mov") as video:
        frame = bytes(next(video.demux()))
    picture = frame[8 + int.from_bytes(frame[8:10]) :]  # past the frame's header
    first_slice = picture[8 + 2 * int.from_bytes(picture[5:7]) :]  # and the table of slices
    assert first_slice[1] == 4  # its quantiser


@pytest.mark.parametrize("name", ["out.mp4", "out.webm"])
def test_a_video_keeps_its_sound_in_step(downstage, name):
    time_s = np.arange(2 * 44_100) / 44_100
    beep = 0.5 * np.sin(2 * np.pi * 440 * time_s) * (time_s > 0.5)
    write_video(Path("in.mp4"), [np.zeros((48, 64, 3), np.uint8)] * 20, sound=beep)
    assert downstage("render", "in.mp4", "--output", name, "--seconds", 1)[0] == 0
    with av.open(name) as video:
        loud = [frame.time for frame in video.decode(audio=0) if frame.to_ndarray().max() > 0.1]
    assert (loud[0], loud[-1]) == pytest.approx((0.5, 1), abs=0.05)


def test_a_page_of_slides_stands_behind_the_speaker(downstage):
    write_deck(Path("deck.pdf"), [(0, 0, 255), ORANGE])
    assert (
        downstage("render", *DEMO, "--slides", "deck.pdf", "--page", 2, "--output", "out")[0] == 0
    )
    picture = pngs("out")[-1][..., ::-1].astype(int)
    assert np.abs(picture[60, 5] - ORANGE).max() <= 4
    assert picture[5, 5].min() > 250  # its mark is on the left: it is not mirrored


@pytest.mark.parametrize("size", [(65, 49), (48, 86), (16, 16), (4096, 17)])
def test_odd_portrait_and_extreme_sizes(downstage, size):
    write_recording(Path("in"), [0, 1, 5], size)
    arguments = "--no-model", "--alpha", "mattes", "--output", "out.mp4"
    assert downstage("render", *arguments, "--", "in")[0] == 0
    assert [matte.shape for matte in pngs("mattes")] == [size[::-1]] * 3
    with av.open("out.mp4") as video:
        assert [frame.time for frame in video.decode()] == pytest.approx([0, 0.1, 0.5])


@pytest.mark.parametrize(("fps", "shown"), [(10, [0, 3, 6]), (60, np.arange(18) // 2)])
def test_another_rate_keeps_the_speed(downstage, fps, shown):
    downstage("render", *DEMO, "--output", "all")
    downstage("render", *DEMO, "--output", "some", "--fps", fps)
    assert np.array_equal(pngs("some"), np.array(pngs("all"))[shown])


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.floats(0.002, 0.5), min_size=1, max_size=20), st.floats(1, 120))
def test_no_tick_is_missed_and_none_shows_the_future(steps_s, fps):
    times_s = np.cumsum(steps_s)
    ticks = list(retimed(zip(times_s, times_s - times_s[0], strict=True), 30, fps))
    assert [tick_s for tick_s, _ in ticks] == pytest.approx(np.arange(len(ticks)) / fps)
    assert all(frame_s <= tick_s + 0.01 for tick_s, frame_s in ticks)
    assert len(ticks) == pytest.approx((times_s[-1] - times_s[0] + 1 / 30) * fps, abs=1)


def test_a_shorter_render_replaces_a_longer_one_and_nothing_else(downstage):
    downstage("render", *DEMO, "--output", "out")
    Path("out/202401.png").write_text("mine")
    downstage("render", *DEMO, "--output", "out", "--seconds", "0.1")
    Path("out/202401.png").unlink()
    assert len(pngs("out")) == 3


@pytest.mark.parametrize(
    "arguments",
    [
        "clip.mp4 --output clip.mp4",
        pytest.param("clip.mp4 --output link.mp4", marks=with_links),
        "in --output in/color",
        "in --alpha in/../in/depth",
        "clip.mp4 --alpha in/depth",
        "in --output clip.mp4 --background clip.mp4",
        "clip.mp4 --output pictures --slides pictures",
        "clip.mp4 --output pictures --background pictures/000001.png",
    ],
)
def test_an_input_is_never_overwritten(downstage, arguments):
    write_recording(Path("in"))
    write_recording(Path("other")).joinpath("color").rename("pictures")
    write_video(Path("clip.mp4"), [np.zeros((48, 64, 3), np.uint8)])
    if "link" in arguments:
        Path("link.mp4").symlink_to("clip.mp4")
    before = tree()
    status, _, (line,) = downstage("render", *arguments.split())
    assert (status, tree()) == (1, before)
    assert "would overwrite an input" in line


@pytest.mark.parametrize("output", ["good.mp4", "good", "new.mp4", "new"])
def test_a_render_that_fails_leaves_everything_as_it_was(downstage, output):
    write_recording(Path("in"), range(12))
    for earlier in "good.mp4", "good":
        assert downstage("render", "in", "--output", earlier)[0] == 0
    Path("in/depth/000010.png").write_bytes(b"")
    before = tree()
    status, _, errors = downstage("render", "in", "--output", output, "--background", "green")
    assert (status, tree()) == (1, before)
    assert "000010.png" in errors[-1]


def test_what_is_lacking_is_said_once(downstage):
    status, _, errors = downstage("render", write_recording(Path("in")), "--alpha", "mattes")
    assert status == 0
    assert sum("person network is off" in line for line in errors) == 1
    assert len(errors) == len(set(errors))


@pytest.mark.parametrize("look", [{}, {"background": "blur"}, {"layout": "bubble"}])
def test_bench_makes_the_same_pictures_as_render(downstage, monkeypatch, look):
    monkeypatch.setattr(bench, "BATCH_PIXELS", 4 * 160 * 90)
    options = [word for name, value in look.items() for word in (f"--{name}", value)]
    downstage("render", *DEMO, *options, "--output", "out")
    same = Settings(source="demo", size="160x90", model=False, backend="cpu", **look)
    timed = [picture.rgb()[..., ::-1] for picture in bench.Bench(same, 0.3).pictures()]
    assert np.array_equal(timed, pngs("out"))


def test_bench_reports_every_frame_and_step(downstage):
    status, output, errors = downstage("bench", *DEMO, "--json")
    report = json.loads(output)
    assert (status, errors, report["frames"], report["backend"]) == (0, [], 9, "cpu")
    assert 0 < sum(report["steps_ms"].values()) <= report["mean_ms"] <= report["p99_ms"]


def test_bench_holds_one_batch_of_a_long_source(downstage, monkeypatch):
    monkeypatch.setattr(bench, "BATCH_PIXELS", 4 * 160 * 90)
    downstage("bench", *DEMO)
    peaks = []
    for seconds in 0.5, 5:
        tracemalloc.start()
        downstage("bench", *DEMO, "--seconds", seconds)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 2e6  # all 150 frames would take 11 MB


def test_a_turned_clip_with_bars_gives_upright_mattes_of_its_whole_size(downstage):
    picture = np.zeros((48, 96, 3), np.uint8)
    picture[:, 24:48], picture[:, 48:72] = ORANGE[::-1], 200
    Path("clip/color").mkdir(parents=True)
    write_picture("clip/color/000000.png", picture)
    Path("clip/camera.json").write_text('{"fps": 30}')
    look = "--rotate", "90", "--background", "none", "--never-show", "0.6,0,0.4,1"
    assert (
        downstage("render", "clip", *look, "--no-model", "--output", "out", "--alpha", "a")[0] == 0
    )
    (result,), (matte,) = pngs("out"), pngs("a")
    assert result.shape[:2] == matte.shape == (96, 48)
    assert np.abs(result[2, 24] - np.array(ORANGE[::-1])).max() <= 3
    assert result[52, 24].min() > 190 and result[90, 24].max() < 60


@pytest.mark.parametrize(
    "option", [("--rotate", "45"), ("--never-show", "0.9,0,0.5,1"), ("--name", "x" * 81)]
)
def test_a_bad_everyday_option_is_named(downstage, option):
    status, _, (error,) = downstage("render", *DEMO, *option, "--output", "out")
    assert status and f"{option[0]} can't be {option[1]}" in error


@on_linux
def test_the_pictures_do_not_depend_on_the_number_of_cores(models, tmp_path):
    if len(cores := os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    made = []
    for allowed in {min(cores)}, cores:
        folder = tmp_path / str(len(allowed))
        script = f"import os; os.sched_setaffinity(0, {allowed}); import app.cli; app.cli.main()"
        options = ["--size", "640x360", "--seconds", "0.5", "--models", models]
        options += ["--output", folder / "a.mp4", "--alpha", folder / "mattes"]
        subprocess.run([sys.executable, "-c", script, "render", "demo", *options], check=True)
        with av.open(folder / "a.mp4") as video:
            made.append(
                ([one.to_ndarray() for one in video.decode(video=0)], pngs(folder / "mattes"))
            )
    assert len(made[0][0]) == 15 and made[0][1][-1].any()
    for ours, theirs in zip(*made, strict=True):
        assert np.array_equal(ours, theirs)
