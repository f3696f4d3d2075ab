"""Videos as phones, editors and broken downloads leave them, as sources and as backgrounds."""

from pathlib import Path

import av
import numpy as np
import pytest

from app.settings import Settings
from app.sources import open_source
from app.stage.backgrounds import thumbnail
from app.stage.video import video_frames
from tests.sources.recordings import write_video

COLORS = np.array(
    [[200, 40, 40], [40, 180, 60], [40, 60, 200], [224, 172, 140], [20] * 3, [235] * 3]
)
TO_BT_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])


def as_source_and_background(path):
    source = open_source(str(path), Settings())
    return next(source.frames()).color.astype(int), thumbnail(str(path), source.size).astype(int)


def write_bars(path, signal, weights, size, **tags):
    """`signal` is each bar's R'G'B', 0-1; `weights` are red's and blue's in luma."""
    red, blue = weights
    luma = signal @ [red, 1 - red - blue, blue]
    u, v = (signal[:, 2] - luma) / (2 - 2 * blue), (signal[:, 0] - luma) / (2 - 2 * red)
    levels = np.array([64 + 876 * luma, 512 + 896 * u, 512 + 896 * v]).round().astype(np.uint16)
    frame = av.VideoFrame(*size, "yuv444p10le")
    for plane, bars in zip(frame.planes, levels, strict=True):
        np.frombuffer(plane, np.uint16).reshape(size[1], -1)[:, : size[0]] = bars.repeat(
            size[0] // 6
        )
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"crf": "1"}, pix_fmt="yuv444p10le")
        stream.cctx.width, stream.cctx.height = size
        for name, value in tags.items():
            setattr(stream.cctx, name, value)
        container.mux(stream.encode(frame) + stream.encode())
    return path


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    light = (nits / 1000) ** (1 / 1.2)
    bright = 0.17883277 * np.log((12 * light - 0.28466892).clip(1e-6)) + 0.55991073
    return np.where(light <= 1 / 12, np.sqrt(3 * light), bright)


def bars_in(rgb):
    return rgb[len(rgb) // 2, rgb.shape[1] // 12 :: rgb.shape[1] // 6]


@pytest.mark.parametrize(("curve", "code"), [(pq, 16), (hlg, 18)])
def test_hdr_looks_as_its_picture_did_and_keeps_its_highlights(tmp_path, curve, code):
    def shown(nits):
        tags = {"color_trc": code, "color_primaries": 9, "colorspace": 9}
        path = write_bars(tmp_path / "a.mov", curve(nits), (0.2627, 0.0593), (192, 48), **tags)
        return [bars_in(rgb) for rgb in as_source_and_background(path)]

    light = ((COLORS / 255 + 0.055) / 1.055) ** 2.4
    assert np.abs(shown(203 * light @ TO_BT_2020.T) - COLORS).max() <= 3
    highlights = shown(np.outer([100, 160, 203, 260, 400, 1000], np.ones(3)))[0][:, 1]
    assert (np.diff(highlights) > 0).all() and highlights[-1] >= 250


@pytest.mark.parametrize(
    ("size", "weights"), [((1296, 720), (0.2126, 0.0722)), ((648, 480), (0.299, 0.114))]
)
def test_an_untagged_video_has_the_matrix_of_its_size(tmp_path, size, weights):
    for rgb in as_source_and_background(
        write_bars(tmp_path / "a.mov", COLORS / 255, weights, size)
    ):
        assert np.abs(bars_in(rgb) - COLORS).max() <= 3


@pytest.mark.parametrize("name", ["hlg", "pq", "untagged-hd"])
def test_the_reference_videos_look_like_their_picture(shared, name):
    for rgb in as_source_and_background(shared / "data" / "files" / f"colors-{name}.mov"):
        assert np.abs(bars_in(rgb) - COLORS).max() <= 4


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_a_mirrored_video_is_shown_as_a_player_shows_it(tmp_path, degrees):
    stored = np.zeros((48, 64, 3), np.uint8)
    stored[:24, :32] = 220
    path = write_video(tmp_path / "a.mp4", [stored], degrees=degrees, mirrored=True)
    for rgb in as_source_and_background(path):
        assert np.abs(rgb - np.rot90(stored, degrees // 90)[:, ::-1]).mean() < 3


def write_flash(path, tracks=1, **options):
    """Three seconds, with a flash and a beep after one. Only the last track, the default, beeps."""
    beep = 0.5 * np.sin(np.arange(144_000) / 10) * (np.arange(144_000) // 4800 == 10)
    with av.open(str(path), "w", options=options) as container:
        video = container.add_stream("libx264", 30, {"x264-params": "b-adapt=0:bframes=3"})
        video.cctx.width, video.cctx.height = 64, 48
        sounds = [container.add_stream("aac", 48_000, layout="mono") for _ in range(tracks)]
        sounds[-1].disposition = av.stream.Disposition.default
        for number in range(90):
            rgb = np.full((48, 64, 3), 255 if number == 30 else number, np.uint8)
            container.mux(video.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
            for sound in sounds:
                samples = beep[1600 * number :][None, :1600] * (sound is sounds[-1])
                frame = av.AudioFrame.from_ndarray(np.float32(samples), "flt", "mono")
                frame.rate, frame.pts = 48_000, 1600 * number
                container.mux(sound.encode(frame))
        for stream in video, *sounds:
            container.mux(stream.encode())
    return path


def rendered(downstage, path):
    """The result's length, when it beeps, and whether the source was called damaged."""
    status, _, errors = downstage("render", path, "--no-model", "--output", "out.mp4")
    assert status == 0
    with av.open("out.mp4") as video:
        beep_s = next(f.time for f in video.decode(audio=0) if f.to_ndarray().max() > 0.1)
        return video.duration / av.time_base, beep_s, "cut short" in " ".join(errors)


@pytest.mark.parametrize(("name", "tracks"), [("b-frames.avi", 1), ("second-track.mkv", 2)])
def test_length_and_sound_are_kept(downstage, name, tracks):
    path = write_flash(Path(name), tracks)
    length_s, beep_s, damaged = rendered(downstage, path)
    assert (length_s, beep_s) == pytest.approx((3, 1), abs=0.07) and not damaged
    frames = open_source(name, Settings()).frames()
    assert next(f.time_s for f in frames if f.color.min() > 200) == pytest.approx(1, abs=0.002)
    assert sum(shown_s for _, shown_s in video_frames(path, (64, 48))) == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv"])
@pytest.mark.parametrize("share", [0.7, 0.75, 0.8])
def test_a_video_that_is_cut_short_keeps_what_can_be_read(downstage, name, share):
    options = {"movflags": "faststart"} if name.endswith(".mp4") else {}
    path = write_flash(Path(name), **options)
    path.write_bytes(path.read_bytes()[: round(share * path.stat().st_size)])
    length_s, beep_s, damaged = rendered(downstage, path)
    assert 1 < length_s < 2.9 and beep_s == pytest.approx(1, abs=0.05) and damaged
    assert 30 < len(list(video_frames(path, (64, 48)))) < 90


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    path = tmp_path / "old.mp4"
    with av.open(path, "w") as container:
        container.metadata["title"] = "summer"
        stream = container.add_stream("libx264", 25, width=64, height=48)
        frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 200, np.uint8), "rgb24")
        container.mux(stream.encode(frame) + stream.encode())
    path.write_bytes(path.read_bytes().replace(b"summer", "en été".encode("latin-1")))
    for rgb in as_source_and_background(path):
        assert np.abs(rgb - 200).max() <= 3
