"""Through the real SDK, with its software device for a camera."""

from contextlib import closing
from itertools import islice, product

import cv2
import numpy as np
import pyrealsense2 as rs
import pytest

from app.cli import main
from app.errors import UserError
from app.pipeline.session import Session
from app.settings import Settings
from app.sources import list_cameras, open_source
from app.sources.realsense import camera as realsense
from app.sources.realsense.sdk import explained
from gpu_kernels.cpu import CpuBackend
from segmentation.intake import Intake
from tests.outputs.fake_camera import register_camera
from tests.pictures import read_picture
from tests.pipeline.rig import wait_until
from tests.sources.software_camera import ROTATION, Bus, SoftwareCamera

COLOR = np.full((180, 320, 3), (200, 40, 40), np.uint8)
DEPTH = np.full((240, 424), 3000, np.uint16)
cv2.circle(DEPTH, (212, 96), 26, 800, -1)
cv2.ellipse(DEPTH, (212, 240), (68, 124), 0, 0, 360, 830, -1)
USB_3 = {
    "color_modes": [(1920, 1080, 30), (1280, 720, 15), (1280, 720, 30), (960, 540, 60)],
    "depth_modes": [(1280, 720, 30), (848, 480, 90), (848, 480, 60), (848, 480, 30)],
}
USB_2 = {
    "color_modes": [(1280, 720, 15), (640, 480, 30), (424, 240, 60)],
    "depth_modes": [(848, 480, 10), (640, 480, 30), (480, 270, 60)],
    "usb": "2.1",
}
D405 = USB_3 | {"one_sensor": True}


@pytest.fixture
def bus(monkeypatch):
    return Bus(monkeypatch)


def opened(spec="realsense", **settings):
    return closing(open_source(str(spec), Settings(**settings)))


def with_depth(source):
    return next(frame for frame in islice(source.frames(), 100) if frame.depth is not None)


@pytest.mark.parametrize(
    ("model", "settings", "color", "depth"),
    [
        (USB_3, {}, (1280, 720, 30), (848, 480, 30)),
        (USB_3, {"size": "1920x1080"}, (1920, 1080, 30), (848, 480, 30)),
        (USB_3, {"fps": 60}, (960, 540, 60), (848, 480, 60)),
        (USB_2, {}, (640, 480, 30), (640, 480, 30)),
        (D405, {}, (1280, 720, 30), (1280, 720, 30)),
    ],
)
def test_it_takes_the_best_mode_on_offer(bus, model, settings, color, depth):
    camera = bus.plug(SoftwareCamera(**model))
    with opened(**settings) as source:
        modes = [camera.mode(stream) for stream in (rs.stream.color, rs.stream.depth)]
        assert [(mode.width(), mode.height(), mode.fps()) for mode in modes] == [color, depth]
        assert (*source.size, source.fps) == color
        assert ("USB 2" in source.notice) == (model is USB_2)
    assert camera.mode(rs.stream.color) is None


def test_frames_are_copies_in_the_sensor_s_units(bus):
    camera = bus.plug(SoftwareCamera(unit_m=0.0001, color_format=rs.format.bgr8))
    with opened() as source, camera.streaming(COLOR[..., ::-1].copy(), DEPTH, fps=300):
        frames = list(islice(source.frames(), 40))  # more than the SDK's pool holds
    assert np.array_equal(frames[-1].color, COLOR)
    assert np.array_equal(frames[-1].depth, DEPTH)
    assert frames[-1].depth_unit_m == pytest.approx(0.0001)
    assert (np.diff([frame.time_s for frame in frames]) > 0.03).all()


def test_colour_goes_on_when_depth_drops_out(bus):
    camera = bus.plug(SoftwareCamera())
    with opened() as source:
        with camera.streaming(COLOR, DEPTH, fps=200):
            with_depth(source)
        with camera.streaming(COLOR, None, fps=200):
            assert list(islice(source.frames(), 20))[-1].depth is None


@pytest.mark.parametrize(("model", "steps"), [({}, 125), (D405, 10_000)])
def test_exposure_white_balance_and_mains_reach_the_sensor(bus, model, steps):
    camera = bus.plug(SoftwareCamera(**model))

    def options(*names):
        return [camera.color.get_option(getattr(rs.option, name)) for name in names]

    with opened(exposure_ms=12.5, white_balance_k=3204, mains="50") as source:
        assert options("exposure", "white_balance", "power_line_frequency") == [steps, 3200, 1]
        assert options("enable_auto_exposure", "enable_auto_white_balance") == [0, 0]
        source.adjust(Settings())
        assert options("enable_auto_exposure", "enable_auto_white_balance") == [1, 1]
        assert options("auto_exposure_priority") == [0]  # the rate holds in dim light


@pytest.mark.parametrize("default", [0, 1])
def test_automatic_mains_is_the_camera_s_default_where_it_has_no_such_mode(bus, default):
    camera = bus.plug(SoftwareCamera(options={"power_line_frequency": (0, 2, 1, default)}))
    with opened(mains="60") as source:
        assert camera.color.get_option(rs.option.power_line_frequency) == 2
        source.adjust(Settings())
        assert camera.color.get_option(rs.option.power_line_frequency) == default


def test_a_range_without_a_step_harms_no_option(bus):
    ranges = {"exposure": (0, 0, 0, 0), "white_balance": (2800, 6500, 0, 4600)}
    camera = bus.plug(SoftwareCamera(options=ranges))
    with opened(exposure_ms=8, white_balance_k=3204):
        assert camera.color.get_option(rs.option.white_balance) == 3204


def test_the_kernel_registers_depth_as_the_sdk_does(bus):
    camera = bus.plug(SoftwareCamera(**USB_3, rotation=ROTATION, baseline_m=0.059))
    color, depth = cv2.resize(COLOR, (1280, 720)), DEPTH.repeat(2, 0).repeat(2, 1)
    grids = []
    for aligned in False, True:
        with opened() as source, camera.streaming(color, depth):
            source.aligned = aligned
            frame = with_depth(source)
        assert (frame.depth_camera is None) == aligned
        grids.append(Intake(CpuBackend(), frame.size).take(frame, use_depth=True).depth_m)
    ours, sdk = ((grid > 0) & (grid < 1) for grid in grids)
    assert sdk.mean() > 0.1
    assert not cv2.erode((ours != sdk).astype(np.uint8), np.ones((3, 3), np.uint8)).any()
    assert (ours & sdk).sum() / (ours | sdk).sum() > 0.96
    assert np.median(np.abs(grids[0] - grids[1])[ours & sdk]) < 0.02


def test_two_cameras_are_told_apart(bus):
    first, second = (bus.plug(SoftwareCamera(serial=serial)) for serial in ("1001", "1002"))
    listed = {camera.spec: camera.name for camera in list_cameras() if camera.kind == "realsense"}
    assert listed == {f"realsense:{n}": f"Intel RealSense D435 ({n})" for n in (1001, 1002)}
    with (
        opened("realsense:1001") as one,
        opened("intel realsense d435 (1002)") as other,
        first.streaming(COLOR, DEPTH),
        second.streaming(~COLOR, DEPTH),
    ):
        assert np.array_equal(next(one.frames()).color, COLOR)
        assert np.array_equal(next(other.frames()).color, ~COLOR)
        assert (one.key, other.key) == tuple(listed)


def test_a_busy_camera_is_named_and_left_working(bus):
    camera = bus.plug(SoftwareCamera())
    with opened() as source, camera.streaming(COLOR, DEPTH):
        with pytest.raises(UserError, match="Another program is using Intel RealSense D435"):
            opened()
        assert np.array_equal(with_depth(source).depth, DEPTH)


@pytest.mark.parametrize(
    ("sdk_says", "we_say"),
    [
        ("Cannot open '/dev/video2 Last Error: Permission denied", "You may not use the camera"),
        ("failed to set power state", "You may not use the camera"),
        ("xioctl(VIDIOC_S_FMT) failed Last Error: Device or resource busy", "Another program"),
        ("something\nnew", "failed (something new)"),
    ],
)
def test_the_sdk_s_errors_are_put_in_plain_words(sdk_says, we_say):
    assert we_say in str(explained(RuntimeError(sdk_says), "the camera"))


def test_a_listing_that_fails_blames_no_camera(monkeypatch):
    def fail():
        raise RuntimeError("MFEnumDeviceSources failed")

    monkeypatch.setattr(realsense, "context", fail)
    with pytest.raises(UserError, match=r"can't look for cameras.*Webcams do not need it"):
        realsense.devices()
    assert realsense.cameras() == []


def test_a_call_outlasts_unplugging_and_resumes_by_itself(bus, monkeypatch):
    call, camera = register_camera(monkeypatch), bus.plug(SoftwareCamera())
    settings = Settings(source="realsense:1001", background="#0000ff", model=False, backend="cpu")
    skin = np.full_like(COLOR, (200, 150, 125))  # a still bust of another colour is furniture

    def sees_speaker():
        return call.frames and call.frames[-1][150, 160, 0] > 150

    with Session(settings.changed(size=(320, 180))) as session:
        session.go_on_air()
        with camera.streaming(skin, DEPTH):
            wait_until(sees_speaker)
        bus.unplug(camera)
        wait_until(lambda: "not plugged in" in session.status.source_problem)
        wait_until(lambda: call.frames[-1][..., 0].max() < 10)
        with bus.plug(SoftwareCamera()).streaming(skin, DEPTH):
            wait_until(sees_speaker)
            assert session.status.source_problem == ""
        assert (call.opened, call.closed) == (1, 0)
    assert all(frame[:, :40, 0].max() < 100 for frame in call.frames)  # never the room


def test_record_stores_aligned_depth(bus, tmp_path):
    with bus.plug(SoftwareCamera(baseline_m=0.059)).streaming(COLOR, DEPTH):
        assert main(["record", str(tmp_path), "--source", "realsense", "--seconds", "0.5"]) == 0
    with opened(tmp_path) as recording:
        depth = with_depth(recording).depth
    head_x = np.flatnonzero(depth[70] == 800).mean()
    assert head_x == pytest.approx(159.5 + 0.72 * 320 * (0.059 / 0.8 + 0.5 / 212), abs=1.5)


@pytest.fixture
def db3(tmp_path):
    camera = SoftwareCamera(path=tmp_path / "take é.db3")
    for number in range(1, 13):
        camera.send(np.full_like(COLOR, number), np.full_like(DEPTH, number))
    camera.finish_recording()
    return tmp_path / "take é.db3"


def test_a_db3_gives_every_frame_each_time_and_closes_midway(db3):
    with opened(db3) as source:
        for _ in range(2):
            frames = list(source.frames())
            assert [frame.color[0, 0, 0] for frame in frames] == list(range(1, 13))
            assert [frame.depth[0, 0] for frame in frames] == list(range(1, 13))
            assert frames[-1].time_s == pytest.approx(11 / 30, abs=1e-3)
        assert next(source.frames()).color[0, 0, 0] == 1


@pytest.mark.parametrize("name", ["cut.db3", "cut.bag"])
def test_a_damaged_file_is_named(db3, capfd, name):
    (db3.parent / name).write_bytes(db3.read_bytes()[:5000])
    with pytest.raises(UserError, match=f"{name} is damaged"):
        opened(db3.parent / name)
    assert capfd.readouterr().err == ""


def test_a_real_bag(shared, tmp_path):
    bag = shared / "data/d435-office.bag"
    with opened(bag) as source:
        frame = with_depth(source)
        source.aligned = True
        aligned = with_depth(source)
    ours, sdk = (Intake(CpuBackend(), frame.size).take(f, True).depth_m for f in (frame, aligned))
    both = (ours > 0) & (sdk > 0)
    assert both.sum() > 0.95 * (sdk > 0).sum()
    assert np.percentile(np.abs(ours[both] / sdk[both] - 1), 90) < 0.03
    assert main(["render", str(bag), "--output", str(tmp_path), "--no-model"]) == 0
    assert read_picture(tmp_path / "000000.png").shape == (480, 640, 3)


def test_a_d455_s_depth_lands_where_the_sdk_projects_it(bus):
    """Its colour lens is bent, here more than a real one's, and sits between the imagers."""
    rows, columns = np.indices(DEPTH.shape)
    depth = (700 + 2 * columns + 2 * rows).astype(np.uint16)
    bend = -0.3, 0.1, 0.01, -0.01, 0.0
    camera = SoftwareCamera(baseline_m=-0.059, distortion=bend, stereo_baseline_mm=95)
    with bus.plug(camera).streaming(COLOR, depth), opened("realsense") as source:
        frame = with_depth(source)
        raw, color = (
            camera.mode(one).get_intrinsics() for one in (rs.stream.depth, rs.stream.color)
        )
    on_grid = Intake(CpuBackend(), frame.size).take(frame, True).depth_m
    for y, x in product(range(45, 200, 50), range(100, 350, 60)):
        right, down, z = rs.rs2_deproject_pixel_to_point(raw, [x, y], depth[y, x] / 1000)
        column, row = rs.rs2_project_point_to_pixel(color, [right - 0.059, down, z])
        assert on_grid[int(row + 0.5) // 2, int(column + 0.5) // 2] == pytest.approx(z, abs=0.008)
    assert frame.imagers_m == pytest.approx((-0.059, 0.036))
