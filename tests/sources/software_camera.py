"""A RealSense made of the SDK's own software device."""

import threading
from contextlib import contextmanager

import numpy as np
import pyrealsense2 as rs
import pytest

from app.sources.realsense import camera as realsense
from app.sources.realsense.sdk import context_without_cameras
from tests.conftest import WINE

# Turned about two axes, so that a rotation read in the wrong order shows.
_YAW, _ROLL = np.radians(3), np.radians(2)
ROTATION = np.array(
    [[np.cos(_YAW), 0, np.sin(_YAW)], [0, 1, 0], [-np.sin(_YAW), 0, np.cos(_YAW)]]
) @ np.array([[np.cos(_ROLL), -np.sin(_ROLL), 0], [np.sin(_ROLL), np.cos(_ROLL), 0], [0, 0, 1]])
OPTIONS = {  # a D435's colour camera: least, most, step, default
    "auto_exposure_priority": (0, 1, 1, 1),
    "enable_auto_exposure": (0, 1, 1, 1),
    "exposure": (1, 10000, 1, 166),
    "enable_auto_white_balance": (0, 1, 1, 1),
    "white_balance": (2800, 6500, 10, 4600),
    "power_line_frequency": (0, 3, 1, 3),
}


class Bus:
    """Where cameras are plugged in: the only one that the app sees."""

    def __init__(self, monkeypatch):
        self.context, self._plugged = context_without_cameras(), {}
        self._arrived = arrived = []
        self.context.set_devices_changed_callback(lambda e: arrived.append(e.get_new_devices()))
        monkeypatch.setattr(realsense, "context", lambda: self.context)

    def plug(self, camera):
        camera.device.add_to(self.context)
        self._plugged[camera] = self._arrived.pop()  # the context forgets it once this goes
        return camera

    def unplug(self, camera):
        del self._plugged[camera]


class SoftwareCamera:
    """Modes are (width, height, fps). With `path`, the SDK records it to that .db3."""

    def __init__(
        self,
        color_modes=((320, 180, 30),),
        depth_modes=((424, 240, 30),),
        serial="1001",
        usb="3.2",
        unit_m=0.001,
        rotation=None,
        baseline_m=0.0,
        one_sensor=False,
        color_format=rs.format.rgb8,
        path=None,
        options=(),
        distortion=None,
        stereo_baseline_mm=None,
    ):
        if WINE:
            pytest.skip("Wine lacks Media Foundation, in which the SDK's software device looks")
        self.device, self.number, self.unit_m = rs.software_device(), 0, unit_m
        self.device.register_info(rs.camera_info.name, "Intel RealSense D435")
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.device.register_info(rs.camera_info.usb_type_descriptor, usb)
        self.depth = self.device.add_sensor("Stereo Module")
        self.color = self.depth if one_sensor else self.device.add_sensor("RGB Camera")
        self.depth.add_read_only_option(rs.option.depth_units, unit_m)
        if stereo_baseline_mm:
            self.depth.add_read_only_option(rs.option.stereo_baseline, stereo_baseline_mm)
        for name, values in (OPTIONS | dict(options)).items():
            limits = rs.option_range()
            limits.min, limits.max, limits.step, limits.default = values
            self.color.add_option(getattr(rs.option, name), limits, True)
        depths = [_add(self.depth, rs.stream.depth, rs.format.z16, 0.5, m) for m in depth_modes]
        colors = [
            _add(self.color, rs.stream.color, color_format, 0.72, m, distortion)
            for m in color_modes
        ]
        pose = rs.extrinsics()
        pose.rotation = (np.eye(3) if rotation is None else rotation).ravel("F").tolist()
        pose.translation = [baseline_m, 0, 0]
        for depth in depths:
            for color in colors:
                depth.register_extrinsics_to(color, pose)
        self.device.create_matcher(rs.matchers.default)
        self._recorder = path and rs.recorder(str(path), self.device)
        self._recording = list(self._recorder.query_sensors()) if path else []
        for sensor in self._recording:
            sensor.open(sensor.get_stream_profiles()[0])
            sensor.start(lambda _: None)

    def mode(self, stream):
        """The profile that has been opened, if any."""
        sensor = self.color if stream == rs.stream.color else self.depth
        active = [one for one in sensor.get_active_streams() if one.stream_type() == stream]
        return active[0].as_video_stream_profile() if active else None

    def send(self, color, depth):
        """Either may be None. Nothing is delivered while the camera is not open."""
        self.number += 1
        for sensor, stream, pixels in (
            (self.depth, rs.stream.depth, depth),
            (self.color, rs.stream.color, color),
        ):
            if pixels is None or not (profile := self.mode(stream)):
                continue
            frame = rs.software_video_frame()
            frame.bpp, frame.stride = pixels.strides[1], pixels.strides[0]
            frame.pixels = pixels
            frame.timestamp, frame.frame_number = self.number * 1000 / profile.fps(), self.number
            frame.domain, frame.profile = rs.timestamp_domain.hardware_clock, profile
            frame.depth_units = self.unit_m
            sensor.set_metadata(rs.frame_metadata_value.actual_fps, 1000 * profile.fps())
            sensor.on_video_frame(frame)

    @contextmanager
    def streaming(self, color, depth, fps=30):
        """Send the same pictures again and again, from a thread."""
        stop = threading.Event()

        def stream():
            while not stop.wait(1 / fps):
                self.send(color, depth)

        thread = threading.Thread(target=stream)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()

    def finish_recording(self):
        for sensor in self._recording:
            sensor.stop()
            sensor.close()
        self._recording = self._recorder = sensor = None


def _add(sensor, kind, form, focal, mode, distortion=None):
    stream, lens = rs.video_stream(), rs.intrinsics()
    stream.width, stream.height, stream.fps = mode
    lens.width, lens.height = mode[:2]
    lens.fx = lens.fy = focal * mode[0]
    lens.ppx, lens.ppy = (mode[0] - 1) / 2, (mode[1] - 1) / 2
    if distortion:
        lens.model, lens.coeffs = rs.distortion.inverse_brown_conrady, list(distortion)
    stream.type, stream.fmt, stream.intrinsics = kind, form, lens
    stream.uid, stream.bpp = int(kind), 3 if form in (rs.format.rgb8, rs.format.bgr8) else 2
    return sensor.add_video_stream(stream)
