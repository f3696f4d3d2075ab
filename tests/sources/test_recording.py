import json
import subprocess
import sys
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest

from app.errors import UserError
from app.outputs.recorder import save_recording
from app.settings import Settings
from app.sources import open_source
from segmentation.frame import Frame, Lens
from tests.marks import with_any_name
from tests.pipeline.rig import wait_until
from tests.sources.recordings import CAMERA, write_recording


def frames_of(folder):
    return list(open_source(str(folder), Settings()).frames())


@pytest.mark.parametrize(
    "name",
    [
        "plain",
        "two words",
        "café ü",
        "-dash",
        pytest.param("[a]*", marks=with_any_name),
        "take.bag",
    ],
)
def test_any_folder_name_works(tmp_path, monkeypatch, name):
    write_recording(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    frames = frames_of(name)
    assert [frame.color[0, 0].tolist() for frame in frames] == [[n, 100, 200] for n in range(3)]
    assert [frame.depth[0, 0] for frame in frames] == [1000, 1001, 1002]
    assert frames[0].lens == Lens(50, 51, 31.5, 23.5)


def test_gaps_keep_their_time_and_streams_stay_paired(tmp_path):
    write_recording(tmp_path, [3, 4, 9, 10])
    (tmp_path / "depth/000004.png").unlink()
    (tmp_path / "color/Thumbs.db").touch()
    (tmp_path / "color/000010.png").rename(tmp_path / "color/10.PNG")
    frames = frames_of(tmp_path)
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.1, 0.6, 0.7])
    depths = [None if frame.depth is None else frame.depth[0, 0] for frame in frames]
    assert depths == [1003, None, 1009, 1010]


def test_a_second_view_needs_its_baseline(tmp_path):
    frame = frames_of(write_recording(tmp_path / "a", streams=("color", "right"), baseline=0.06))[1]
    assert (frame.right[0, 0].tolist(), frame.baseline_m, frame.depth) == (
        [1, 100, 200],
        0.06,
        None,
    )
    with pytest.raises(UserError, match="needs a baseline"):
        frames_of(write_recording(tmp_path / "b", streams=("color", "right")))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_camera_json_as_windows_saves_it(tmp_path, encoding):
    (write_recording(tmp_path) / "camera.json").write_text(json.dumps(CAMERA), encoding)
    assert open_source(str(tmp_path), Settings()).fps == 10


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def png_claiming(side):
    whole = png(np.zeros((1, 1), np.uint8))
    header = b"IHDR" + 2 * side.to_bytes(4) + whole[24:29]
    return whole[:12] + header + zlib.crc32(header).to_bytes(4) + whole[33:]


@pytest.mark.parametrize(
    ("entry", "content", "message"),
    [
        ("camera.json", b"{", "as JSON"),
        ("camera.json", b"[]", "camera.json"),
        ("camera.json", b"[" * 100_000, "as JSON"),
        ("camera.json", b'{"format": 2}', "newer Downstage"),
        ("color/1700000000033.png", png(np.zeros((48, 64), np.uint8)), "from 000000"),
        ("camera.json", json.dumps(CAMERA | {"fps": 0}).encode(), "fps"),
        ("camera.json", json.dumps(CAMERA | {"fx": float("nan")}).encode(), "fx"),
        ("camera.json", json.dumps(CAMERA | {"depth_units": None}).encode(), "depth_units"),
        ("color/000001.png", b"", "000001.png.*Delete it"),
        ("color/000001.png", png(np.eye(48, 64, dtype=np.uint8))[:-40], "000001.png.*Delete it"),
        ("color/000001.png", png(np.zeros((32, 32), np.uint8)), "must be 64x48"),
        ("depth/000001.png", png(np.zeros((48, 64), np.uint8)), "16-bit"),
        ("color/000000.png", png_claiming(5000), "16 to 4096"),
        ("color/000000.png", png_claiming(60_000), "16 to 4096"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("error")
def test_a_fault_is_named_and_no_library_speaks(tmp_path, capfd, entry, content, message):
    (write_recording(tmp_path) / entry).write_bytes(content)
    with pytest.raises(UserError, match=message):
        frames_of(tmp_path)
    assert capfd.readouterr().err == ""


def test_a_folder_that_is_no_recording(tmp_path):
    with pytest.raises(UserError, match=r"no camera\.json"):
        frames_of(tmp_path)


def test_the_first_release_s_recording_still_opens():
    frames = frames_of(Path(__file__).parent / "first-recording")
    assert [frame.time_s for frame in frames] == pytest.approx([0, 2 / 30])
    assert np.abs(frames[1].color - np.array([200, 100, 50])).max() <= 2
    assert frames[1].depth[0, 0] * frames[1].depth_unit_m == pytest.approx(0.75)


def noisy_frame(time_s):
    depth = np.random.default_rng(0).integers(0, 2**16, (48, 64), np.uint16)
    color = np.full((48, 64, 3), (200, 100, 50), np.uint8)
    return Frame(color, time_s, Lens(50, 51, 30, 20), depth, 1e-4, None, ~color, 0.06)


def test_what_is_recorded_reads_back(tmp_path):
    sent = [noisy_frame(time_s) for time_s in (5.0, 5.1, 5.4)]
    save_recording(sent, 10, tmp_path / "take")
    read = frames_of(tmp_path / "take")
    assert [frame.time_s for frame in read] == pytest.approx([0, 0.1, 0.4])
    for before, after in zip(sent, read, strict=True):
        assert np.array_equal(before.depth, after.depth)
        assert cv2.norm(before.color, after.color, cv2.NORM_INF) <= 2
        assert cv2.norm(before.right, after.right, cv2.NORM_INF) <= 2
        assert (after.lens, after.depth_unit_m, after.baseline_m) == (before.lens, 1e-4, 0.06)
    with pytest.raises(UserError, match="not an empty folder"):
        save_recording(sent, 10, tmp_path / "take")


def test_a_full_disk_keeps_every_whole_frame(tmp_path):
    resource = pytest.importorskip("resource", reason="only POSIX can limit a file's size")

    def frames():
        for number in range(4):
            flat = np.ones((48, 64), np.uint16)
            yield Frame(noisy_frame(0).color, number / 10, Lens.usual(64, 48), flat)
        yield noisy_frame(0.4)  # its depth does not fit

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        with pytest.raises(UserError, match="free space"):
            save_recording(frames(), 10, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [frame.depth[0, 0] for frame in frames_of(tmp_path)] == [1] * 4


def test_a_crash_keeps_every_whole_frame(tmp_path):
    command = "record", tmp_path, "--source", "demo", "--size", "320x180", "--seconds", "600"
    with subprocess.Popen([sys.executable, "-m", "app", *command]) as recorder:
        try:
            wait_until(lambda: len(list(tmp_path.glob("color/*.jpg"))) >= 10)
        finally:
            recorder.kill()
    frames = frames_of(tmp_path)
    assert len(frames) >= 10
    assert all(frame.depth is not None for frame in frames)


def test_a_lens_is_needed_only_with_depth(tmp_path):
    for streams in ("color",), ("color", "depth"):
        folder = write_recording(tmp_path / streams[-1], streams=streams)
        (folder / "camera.json").write_text('{"fps": 10}')
    frame = next(open_source(str(tmp_path / "color"), Settings()).frames())
    assert frame.lens == Lens.usual(64, 48)
    with pytest.raises(UserError, match="needs the lens's fx, fy, cx, cy"):
        open_source(str(tmp_path / "depth"), Settings())
