"""From a crooked pair of cameras and their calibration file to depth in metres."""

import json
from contextlib import closing

import cv2
import numpy as np
import pytest
from cv2_enumerate_cameras import CameraInfo
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import UserError
from app.outputs.recorder import save_recording
from app.settings import Settings
from app.sources import open_source, webcam
from app.sources.calibration import read_calibration
from gpu_kernels.cpu import HOST
from segmentation.intake import Intake
from tests.pictures import write_picture
from tests.sources.recordings import CAMERA, write_video

SIZE = 320, 240
RIG = {
    "M1": np.array([[250, 0, 163], [0, 251, 117], [0, 0, 1.0]]),
    "D1": np.array([[-0.15, 0.03, 0.001, 0, 0]]),
    "M2": np.array([[256, 0, 155], [0, 255, 124], [0, 0, 1.0]]),
    "D2": np.array([[-0.1, 0.01, 0, 0.002, 0]]),
    "R": cv2.Rodrigues(np.array([0.02, -0.015, 0.025]))[0],
    "T": np.array([[-0.06], [0.001], [0.0005]]),
    "image_width": SIZE[0],
    "image_height": SIZE[1],
}


def write_calibration(path, entries=RIG):
    storage = cv2.FileStorage(path.suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for name, value in entries.items():
        if value is not None:
            storage.write(name, value)
    path.write_bytes(storage.releaseAndGetString().encode())
    return path


def views_of_a_wall(depth_m):
    """Each pixel's ray is followed to a mottled wall that faces the first camera."""
    mottle = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 170, (600, 600)), (0, 0), 1.5)
    pixels = np.indices(SIZE[::-1], np.float32)[::-1].reshape(2, -1).T.copy()
    for n, turn, step in (1, np.eye(3), np.zeros(3)), (2, RIG["R"], RIG["T"].ravel()):
        flat = cv2.undistortPoints(pixels[:, None], RIG[f"M{n}"], RIG[f"D{n}"]).reshape(-1, 2)
        rays, origin = np.column_stack([flat, np.ones(len(flat))]) @ turn, -step @ turn
        points = origin + rays * (depth_m - origin[2]) / rays[:, 2:]
        where = np.float32(300 + 250 * points[:, :2] / depth_m).reshape(*SIZE[::-1], 2)
        grey = cv2.remap(mottle, where, None, cv2.INTER_LINEAR).clip(0, 255).astype(np.uint8)
        yield cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def assert_sees_a_wall(spec, calibration, depth_m):
    with closing(open_source(str(spec), Settings(calibration=calibration))) as source:
        frame = next(source.frames())
        assert frame.size == source.size
    measured = Intake(HOST, frame.size).take(frame, use_depth=True).depth_m[:, 20:]
    assert (abs(measured / depth_m - 1) < 0.06).mean() > 0.95
    return frame


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "pair.mp4", [np.hstack(list(views_of_a_wall(0.8)))] * 2)


@pytest.mark.parametrize(("suffix", "depth_m"), [("yml", 0.5), ("xml", 0.9), ("json", 1.5)])
def test_a_side_by_side_video_gives_depth(tmp_path, suffix, depth_m):
    video = write_video(tmp_path / "pair.mp4", [np.hstack(list(views_of_a_wall(depth_m)))])
    assert_sees_a_wall(video, write_calibration(tmp_path / f"rig.{suffix}"), depth_m)


def test_the_right_camera_may_come_first(tmp_path):
    video = write_video(tmp_path / "pair.mp4", [np.hstack(list(views_of_a_wall(0.8))[::-1])])
    swapped = {f"{kind}{n}": RIG[f"{kind}{3 - n}"] for kind in "MD" for n in (1, 2)}
    swapped |= {"R": RIG["R"].T, "T": -RIG["R"].T @ RIG["T"]}
    assert_sees_a_wall(video, write_calibration(tmp_path / "rig.yml", swapped), 0.8)


def test_the_picture_may_be_larger_than_the_calibration(tmp_path):
    pair = cv2.resize(np.hstack(list(views_of_a_wall(0.8))), None, fx=1.5, fy=1.5)
    video = write_video(tmp_path / "pair.mp4", [pair])
    assert assert_sees_a_wall(video, write_calibration(tmp_path / "rig.yml"), 0.8).size[0] == 480


def test_the_two_files_of_opencvs_sample_in_millimetres(tmp_path, video):
    write_calibration(tmp_path / "extrinsics.yml", {"R": RIG["R"], "T": 1000 * RIG["T"]})
    lenses = {name: RIG[name] for name in ("M1", "D1", "M2", "D2")}
    assert_sees_a_wall(video, write_calibration(tmp_path / "intrinsics.yml", lenses), 0.8)


def test_a_file_saved_by_notepad(tmp_path, video):
    text = write_calibration(tmp_path / "rig.yml").read_text()
    (tmp_path / "étalon.txt").write_text(text, "utf-8-sig", newline="\r\n")
    assert_sees_a_wall(video, tmp_path / "étalon.txt", 0.8)


def test_a_raw_recording_is_rectified_and_its_copy_not_again(tmp_path):
    raw, calibration = tmp_path / "raw", write_calibration(tmp_path / "rig.yml")
    for stream, view in zip(("color", "right"), views_of_a_wall(0.8), strict=True):
        (raw / stream).mkdir(parents=True)
        write_picture(raw / stream / "000000.png", view)
    (raw / "camera.json").write_text(json.dumps(CAMERA))
    save_recording([assert_sees_a_wall(raw, calibration, 0.8)], 10, tmp_path / "copy")
    assert_sees_a_wall(tmp_path / "copy", calibration, 0.8)
    assert_sees_a_wall(tmp_path / "copy", None, 0.8)


def test_a_webcam_is_asked_for_both_views(tmp_path, video, monkeypatch):
    asked, real = {}, cv2.VideoCapture(str(video))

    class Capture:
        set, get, read, release = asked.__setitem__, real.get, real.read, real.release

    device = CameraInfo(0, "Pair", str(video), None, None, 0)
    monkeypatch.setattr(webcam, "enumerate_cameras", lambda _: [device])
    monkeypatch.setattr(webcam.cv2, "VideoCapture", lambda *_: Capture)
    assert_sees_a_wall("webcam:Pair", write_calibration(tmp_path / "rig.yml"), 0.8)
    assert (asked[cv2.CAP_PROP_FRAME_WIDTH], asked[cv2.CAP_PROP_FRAME_HEIGHT]) == (640, 240)
    assert not real.isOpened()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"M2": None}, "has no M2 or cameraMatrix2 or K2"),
        ({"D1": np.zeros(3)}, "D1 must be 4 or 5"),
        ({"M1": np.full((3, 3), np.nan)}, "M1 must be 9 numbers"),
        ({"M1": np.zeros((3, 3))}, "focal length"),
        ({"R": np.ones((3, 3))}, "not a rotation"),
        ({"T": RIG["T"] * 40}, "2.4 long.*metres or millimetres"),
        ({"T": RIG["T"][[1, 0, 2]]}, "not side by side"),
        ({"image_height": None}, "image_width and image_height"),
        ({"image_width": 640}, "does not fit pair.mp4, whose views are 320x240"),
    ],
)
def test_a_wrong_calibration_is_explained(tmp_path, video, change, message):
    calibration = write_calibration(tmp_path / "rig.yml", RIG | change)
    with pytest.raises(UserError, match=message):
        open_source(str(video), Settings(calibration=calibration))


def test_what_is_no_calibration_is_refused(tmp_path, video):
    (tmp_path / "empty.yml").touch()
    for path in tmp_path / "gone.yml", tmp_path / "empty.yml", tmp_path, video:
        with pytest.raises(UserError, match="calibration"):
            read_calibration(path)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["yml", "xml", "json"]), st.floats(0, 1), st.integers(1, 400))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, suffix, place, lost):
    path = write_calibration(tmp_path_factory.mktemp("rig") / f"rig.{suffix}")
    text = path.read_text()
    start = int(place * len(text))
    path.write_text(text[:start] + text[start + lost :])
    try:
        assert np.isfinite(read_calibration(path).translation_m).all()
    except UserError as error:
        assert path.name in str(error)
