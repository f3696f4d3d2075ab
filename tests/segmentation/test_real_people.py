"""Real clips and accidents, through `render` with the real networks, scored by the reference."""

import subprocess
import sys

import cv2
import pytest

from app.cli import main
from tests.marks import with_links
from tests.pictures import read_picture


def score(shared, models, recordings, only, needs, *options):
    command = [sys.executable, shared / "bench/quality.py", recordings, "--only", *only]
    command += ["--need", *needs, "--command", f"{sys.executable} -m app"]
    command += ["--models", models, "--backend", "cpu", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@with_links
@pytest.mark.parametrize(
    ("folder", "only", "quality", "needs"),
    [
        ("real-webcam", ["kitchen", "signer-dark"], "best", ["error_vs_webcam>=2.5", "cut<=1"]),
        ("real-depth", ["jacket", "grey", "desk-side"], "best", ["error_vs_webcam>=3", "cut<=1"]),
        ("real-webcam", ["kitchen", "signer-dark"], "light", ["error_vs_webcam>=1.2"]),
    ],
)
def test_real_people_are_cut_out_well(shared, models, folder, only, quality, needs):
    recordings = shared / "data" / folder
    score(shared, models, recordings, only, [*needs, "leak<=0.3"], "--quality", quality)


@with_links
def test_accidents_put_no_room_on_air(shared, models, tmp_path):
    (given := tmp_path / "given").mkdir()
    for name in "real-depth/jacket", "real-rooms/closet-2.jpg", "real-rooms/closet-2-depth.png":
        (given / name.partition("/")[2]).symlink_to(shared / "data" / name)
    subprocess.run([sys.executable, shared / "bench/events.py", tmp_path, given], check=True)
    only = (
        "jacket-lamp",
        "jacket-cover",
        "jacket-tilt",
        "empty-closet-2-tilt",
        "empty-closet-2-screen",
    )
    score(shared, models, tmp_path, only, ["leak<=0.5", "cut<=2"])


@with_links
def test_with_light_a_tilt_puts_nothing_of_an_empty_room_on_air(shared, models, tmp_path):
    (given := tmp_path / "given").mkdir()
    for path in shared.glob("data/rooms/vase*"):
        (given / path.name).symlink_to(path)
    subprocess.run([sys.executable, shared / "bench/events.py", tmp_path, given], check=True)
    score(shared, models, tmp_path, ["empty-vase-tilt"], ["leak<=0"], "--quality", "light")


def test_a_small_frame_has_no_slit_in_the_chest(shared, models, tmp_path):
    """And two runs give the same mattes."""
    source = shared / "data/recordings/standing"
    for run in "ab":
        options = "--alpha", str(tmp_path / run), "--models", str(models), "--backend", "cpu"
        assert main(["render", str(source), *options]) == 0
    for path in sorted((tmp_path / "a").iterdir()):
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()
        alpha = read_picture(path, cv2.IMREAD_GRAYSCALE)
        above_and_below = cv2.morphologyEx(
            alpha, cv2.MORPH_CLOSE, cv2.getStructuringElement(0, (1, 9))
        )
        slit = cv2.erode(
            cv2.subtract(above_and_below, alpha), cv2.getStructuringElement(0, (28, 1))
        )
        assert slit.max() < 128, path.name


@with_links
def test_people_who_gesture_stay_whole_in_every_frame(shared, models, tmp_path):
    clips = [shared / "data/motion" / clip for clip in ("swipes.mp4", "meeting-wave.mp4")]
    subprocess.run([sys.executable, shared / "bench/label.py", tmp_path, *clips], check=True)
    subprocess.run([sys.executable, shared / "bench/peers.py", tmp_path], check=True)
    only = "swipes", "meeting-wave"
    score(shared, models, tmp_path, only, ["torn<=15", "worst_vs_webcam>=2.4", "cut<=1"])


@pytest.mark.parametrize("quality", ["best", "light"])
def test_a_portrait_stays_off_air_when_the_speaker_has_left(shared, models, tmp_path, quality):
    options = "--alpha", str(tmp_path), "--models", str(models), "--quality", quality
    assert main(["render", str(shared / "data/files/photo-on-the-wall.mp4"), *options]) == 0
    mattes = [read_picture(path, cv2.IMREAD_GRAYSCALE) for path in sorted(tmp_path.iterdir())]
    assert mattes[20].mean() > 50
    assert not any(matte[:, 400:].any() for matte in mattes)
    assert not any(matte.any() for matte in mattes[90:])
