import time
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from app import backends
from app.pipeline import production
from app.pipeline.controls import widescreen
from app.pipeline.processor import Processor
from app.pipeline.session import Session
from app.settings import Settings
from app.stage.still import PLAIN
from app.storage.scans import load_scan, scan_path
from gpu_kernels.cpu import CpuBackend
from segmentation.matte import Cue
from segmentation.segmenter import Segmenter
from tests.outputs.fake_camera import register_camera
from tests.pipeline.rig import (
    BACKDROP,
    SIZE,
    World,
    leak_px,
    room_pixels,
    shows_speaker,
    speaker_pixels,
    wait_until,
)

SETTLED = 10  # ticks


def corner_is(rgb, color):
    return np.abs(rgb[2, 2].astype(int) - color).max() <= 4


def test_a_picture_is_sent_in_the_tick_that_its_frame_arrives(rig):
    rig.open()
    assert shows_speaker(rig.tick(SETTLED))
    rig.world.speaker_x = 0.58
    assert np.nonzero(speaker_pixels(rig.tick()))[1].mean() > 0.53 * SIZE[0]


def test_the_newest_frame_wins(rig):
    rig.open()
    rig.tick(SETTLED)
    rig.tick(5, stalled=["production"])
    rig.world.speaker_x = None
    assert not shows_speaker(rig.tick())


def test_the_call_keeps_its_camera_at_one_size(rig):
    session = rig.open()
    rig.tick(SETTLED)
    session.change(source="right", layout="left", background="#000080", size=(320, 180))
    wait_until(lambda: corner_is(rig.tick(), (0, 0, 128)))
    assert shows_speaker(rig.tick(SETTLED))
    assert {rgb.shape for rgb in rig.camera.frames} == {(108, 192, 3)}
    assert (rig.camera.opened, rig.camera.closed) == (1, 0)
    assert session.status.source_name == "Right"


def test_a_small_4_by_3_camera_gives_a_call_720p(rig):
    rig.open(source="right", size=None)
    assert shows_speaker(rgb := rig.tick(SETTLED)) and rgb.shape == (720, 1280, 3)


def test_a_large_camera_keeps_its_detail_in_16_by_9():
    sizes = (1920, 1080), (3840, 2160), (1600, 1200), (1080, 1920)
    assert list(map(widescreen, sizes)) == [(1920, 1080), (3840, 2160), (1600, 900), (1280, 720)]


def test_a_stalled_picture_is_held_then_fades(rig):
    session = rig.open()
    live = rig.tick(SETTLED)
    assert (rig.tick(8, stalled=["production"]) == live).all()
    fading = rig.tick(5, stalled=["production"])
    gone = rig.tick(4, stalled=["production"])
    assert live[90, 96, 0] > fading[90, 96, 0] > gone[90, 96, 0]
    assert np.ptp(gone, axis=(0, 1)).max() == 0
    assert shows_speaker(rig.tick())
    assert session.status.problems == ()


@pytest.mark.parametrize("fps", [10, 24, 30, 50, 60])
def test_the_output_keeps_the_chosen_rate(rig, fps):
    rig.open(fps=fps)
    rig.tick(SETTLED)
    rig.camera.frames.clear()
    for _ in range(60):
        rig.tick(seconds=1 / 300)
        rig.tick(9, stalled=["capture"], seconds=1 / 300)
    assert len(rig.camera.frames) == pytest.approx(2 * fps, abs=2)


def test_an_unplugged_camera_is_reported_and_comes_back(rig):
    session = rig.open(source=None)
    rig.tick(SETTLED)
    rig.world.plugged = False
    rig.camera.frames.clear()
    assert not shows_speaker(rig.tick(90))
    assert len(rig.camera.frames) >= 88
    assert session.status.problems == ("Left is unplugged. Plug it in.",)
    rig.world.plugged = True
    assert shows_speaker(rig.tick(30))
    assert session.status.problems == ()
    assert rig.camera.opened == 1


def test_the_demo_goes_on_air_only_when_asked_for(rig):
    rig.world.plugged, previews = False, []
    session = rig.open(source=None, size=SIZE)
    session.watch(lambda picture: previews.append(picture.rgb()))
    rig.tick(SETTLED)
    assert previews[-1].std(axis=(0, 1)).max() > 10
    assert all(np.ptp(rgb, axis=(0, 1)).max() == 0 for rgb in rig.camera.frames)
    assert "choose the demo" in session.status.problems[0]
    session.change(source="demo")
    assert rig.tick(SETTLED).std(axis=(0, 1)).max() > 10


def test_a_camera_takes_over_from_the_stand_in(rig):
    rig.world.plugged = False
    session = rig.open(source=None, size=SIZE)
    rig.tick(SETTLED)
    rig.world.plugged = True
    assert shows_speaker(rig.tick(60))
    assert not session.status.stand_in


def test_a_view_stays_in_the_preview(rig):
    session, previews = rig.open(), []
    plain = rig.tick(3 * SETTLED)
    session.watch(previews.append, "matte")
    assert np.abs(rig.tick(2).astype(int) - plain).mean() < 1
    assert previews[-1][90, 96].tolist() == [255, 255, 255]
    previews.clear()
    rig.tick(2, stalled=["broadcast"])  # it does not pass through the output thread
    assert [view[90, 96].tolist() for view in previews] == [[255, 255, 255]]
    rig.tick(30, stalled=["production"])
    assert np.ptp(previews[-1].rgb(), axis=(0, 1)).max() == 0


@pytest.mark.parametrize("cause", [{"speaker_x": None}, {"has_depth": False}])
def test_blur_is_a_plain_colour_when_nobody_can_be_shown(rig, cause):
    rig.open(background="blur")
    vars(rig.world).update(cause)
    assert np.abs(rig.tick(SETTLED).astype(int) - PLAIN).max() <= 2


def test_the_camera_is_released_while_nobody_looks(rig, monkeypatch):
    session = rig.open()
    rig.tick(SETTLED)
    with monkeypatch.context() as unread:
        unread.setattr("app.outputs.virtual_camera.VirtualCamera.watched", False)
        rig.camera.frames.clear()
        assert not shows_speaker(rig.tick(60))
        assert session.status.idle and rig.world.open_cameras == 0
        assert len(rig.camera.frames) <= 12
        session.watch(lambda _: None)
        rig.tick()
        assert rig.world.open_cameras == 1
        session.watch(None)
        rig.tick()
        assert rig.world.open_cameras == 0
    assert shows_speaker(rig.tick(SETTLED))


@pytest.fixture
def gpu(monkeypatch):
    gpu = CpuBackend()
    gpu.name = "cuda"
    monkeypatch.setattr(backends, "settled", lambda choice: "cpu" if choice == "cpu" else "cuda")
    monkeypatch.setattr(production, "open_backend", lambda n: CpuBackend() if n == "cpu" else gpu)
    return gpu


def test_the_cpu_takes_over_from_a_failing_gpu_and_the_slide_stays(rig, gpu, tmp_path):
    Image.new("RGB", SIZE, (0, 0, 128)).save(tmp_path / "1.png")
    session = rig.open(backend="auto", slides=tmp_path)
    wait_until(lambda: corner_is(rig.tick(SETTLED), (0, 0, 128)))
    assert session.status.backend == "cuda"
    gpu.run = gpu.upload = gpu.download = gpu.zeros = None
    rig.camera.frames.clear()
    assert not shows_speaker(rig.tick())
    assert shows_speaker(rig.tick(SETTLED))
    assert all(corner_is(rgb, (0, 0, 128)) and leak_px(rgb) < 3 for rgb in rig.camera.frames)
    assert session.status.backend == "cpu"
    assert session.status.problems == ("The GPU failed, so the CPU has taken over.",)


def test_the_cpu_takes_over_from_a_gpu_with_no_memory_left(rig, gpu):
    gpu.zeros = None
    session = rig.open(backend="auto")
    assert shows_speaker(rig.tick(SETTLED))
    assert session.status.backend == "cpu"


def test_an_error_gives_the_backdrop_and_passes(rig, monkeypatch):
    session = rig.open()
    rig.tick(SETTLED)
    with monkeypatch.context() as broken:
        broken.setattr(Segmenter, "finish", lambda *_: 1 / 0)
        assert np.ptp(rig.tick(), axis=(0, 1)).max() == 0
        assert "ZeroDivisionError" in session.status.problems[0]
    assert shows_speaker(rig.tick(2 * SETTLED))
    assert session.status.problems == ()


def test_exposure_reaches_the_open_camera(rig):
    session = rig.open()
    rig.tick(2)
    session.change(exposure_ms=8, mains="50")
    rig.tick(3)
    assert rig.world.adjusted == [(None, None, "auto"), (8, None, "50")]


def test_a_recording_is_paced_and_looped(rig, monkeypatch, tmp_path):
    (tmp_path / "color").mkdir()
    for number in range(3):
        Image.new("RGB", (64, 48)).save(tmp_path / "color" / f"{number:06}.png")
    camera = '{"fps": 10, "depth_units": 0.001, "fx": 50, "fy": 50, "cx": 32, "cy": 24}'
    (tmp_path / "camera.json").write_text(camera)
    times, process = [], Processor.finish
    monkeypatch.setattr(
        Processor, "finish", lambda *args: times.append(args[1].frame.time_s) or process(*args)
    )
    rig.open(source=str(tmp_path))
    rig.tick(95, seconds=0.01)
    assert times == pytest.approx(np.arange(10) / 10)


def test_a_scan_is_saved_for_its_camera_and_can_be_deleted(rig):
    session = rig.open()
    rig.world.speaker_x = None
    session.scan_room()
    rig.tick(SETTLED)
    assert session.status.scanned and not session.status.scanning
    assert room_pixels(load_scan("left")[0].color).all()

    session = rig.open(source="right")
    rig.tick(2)
    assert not session.status.scanned
    session.change(source="left")
    rig.tick(SETTLED)
    assert Cue.SCAN in session.status.cues
    session.delete_scan()
    rig.tick()
    assert Cue.SCAN not in session.status.cues and not scan_path("left").exists()


@pytest.fixture
def saved_scan(rig):
    rig.world.speaker_x = None
    rig.open().scan_room()
    rig.tick(SETTLED)
    return scan_path("left").read_bytes()


def test_a_covered_lens_never_costs_the_scan(rig, saved_scan):
    rig.world.covered = True
    rig.open()
    rig.tick(40, seconds=0.2)
    assert rig.session.status.scanned and scan_path("left").read_bytes() == saved_scan
    rig.world.covered = False
    rig.open()
    rig.tick(SETTLED)
    assert Cue.SCAN in rig.session.status.cues


def test_a_scan_that_is_set_aside_is_mentioned_late_and_only_meanwhile(
    rig, saved_scan, monkeypatch
):
    segment = Segmenter.finish
    with monkeypatch.context() as misfit:
        misfit.setattr(
            Segmenter, "finish", lambda *args: replace(segment(*args), cues=frozenset([Cue.DEPTH]))
        )
        rig.tick(10, seconds=0.2)
        assert rig.session.status.problems == ()
        rig.tick(10, seconds=0.2)
        assert rig.session.status.scan_set_aside and "set aside" in rig.session.status.problems[0]
    rig.tick()
    assert rig.session.status.problems == () and scan_path("left").read_bytes() == saved_scan


@pytest.mark.parametrize(
    ("mistake", "why"), [({"speaker_x": 0.5}, "someone was in"), ({"covered": True}, "black")]
)
def test_a_bad_scan_is_refused_and_the_good_one_stays(rig, saved_scan, mistake, why):
    vars(rig.world).update(mistake)
    rig.tick(SETTLED)
    rig.session.scan_room()
    rig.tick(2 * SETTLED)
    status = rig.session.status
    assert why in " ".join(status.problems) and status.scanned and not status.scanning
    assert scan_path("left").read_bytes() == saved_scan
    rig.world.speaker_x, rig.world.covered = 0.5, False
    assert shows_speaker(rig.tick(SETTLED))


def test_on_threads_the_last_frame_is_the_backdrop(monkeypatch):
    world = World(time.monotonic, time.sleep).install(monkeypatch)
    camera = register_camera(monkeypatch)
    with Session(Settings(source="left", background=BACKDROP, size=SIZE)) as session:
        session.go_on_air()
        wait_until(lambda: camera.frames and shows_speaker(camera.frames[-1]))
        assert session.status.camera_name == "Test Camera"
        wait_until(lambda: "person network is off" in " ".join(session.status.problems))
        session.go_off_air()
        wait_until(lambda: camera.closed and not world.open_cameras)
        assert not shows_speaker(camera.frames[-1])
        session.go_on_air()
        wait_until(lambda: shows_speaker(camera.frames[-1]) and session.status.fps)
    assert not shows_speaker(camera.frames[-1])
    assert corner_is(camera.frames[-1], (0x3C, 0x46, 0x78))
    assert (camera.opened, camera.closed) == (2, 2)
