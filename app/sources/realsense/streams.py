"""From the SDK's streams to Frames, for a camera and a file alike."""

from collections.abc import Iterator
from math import log
from typing import Any

import cv2
import numpy as np

from app.errors import UserError
from app.sources.realsense.sdk import sdk
from app.sources.source import Source, checked_size
from gpu_kernels.backend import Array
from segmentation.frame import DepthCamera, Frame, Lens

DEPTH_SIZE = 848, 480  # finer than the grid that it is thrown onto, and quick to copy
STALE_DEPTH_S = 0.15
LONGEST_STEP_S = 1.0  # between two frames; beyond it, the SDK's clock has changed domain
POLL_MS = 100
TO_RGB = {
    "rgb8": None,
    "bgr8": cv2.COLOR_BGR2RGB,
    "rgba8": cv2.COLOR_RGBA2RGB,
    "bgra8": cv2.COLOR_BGRA2RGB,
    "yuyv": cv2.COLOR_YUV2RGB_YUYV,
    "uyvy": cv2.COLOR_YUV2RGB_UYVY,
}


class Streams(Source):
    """Colour and depth from one of the SDK's devices."""

    def _choose(self, device: Any, size: tuple[int, int], fps: float) -> None:
        color = _best(device, "color", list(TO_RGB), size, fps)
        if color is None:
            raise UserError(f"{self.name} has no colour stream, and Downstage needs one.")
        self._color_sensor, self._color = color
        self.size = checked_size((self._color.width(), self._color.height()), self.name)
        self.fps = float(self._color.fps())
        # A D405 takes colour and depth with one sensor, at one size.
        self._one_sensor = self._color_sensor.is_depth_sensor()
        depth_size = self.size if self._one_sensor else DEPTH_SIZE
        self._depth = _best(device, "depth", ["z16"], depth_size, self.fps)

    def _frames(self, framesets: Iterator[Any]) -> Iterator[Frame]:
        """One for each new colour picture, with the latest depth."""
        lens, align = _lens(self._color), sdk().align(sdk().stream.color)
        unit_m, camera = 0.001, None
        if self._depth:
            unit_m = self._depth[0].get_option(sdk().option.depth_units)
            camera = None if self.aligned else _depth_camera(*self._depth, self._color)
        depth, depth_age_s, time_s, number, stamp_ms = None, 0.0, 0.0, None, None
        for frameset in framesets:
            color, raw = frameset.get_color_frame(), frameset.get_depth_frame()
            if raw and self.aligned:
                raw = color and align.process(frameset).get_depth_frame()
            if raw:
                depth, depth_age_s = np.array(raw.get_data()), 0.0
            if not color or color.frame_number == number:
                continue
            if stamp_ms is not None:
                step_s = (color.timestamp - stamp_ms) / 1000
                time_s += step_s if 0 < step_s < LONGEST_STEP_S else 1 / self.fps
            number, stamp_ms = color.frame_number, color.timestamp
            fresh = depth if depth_age_s < STALE_DEPTH_S else None
            depth_age_s += 1 / self.fps
            yield Frame(_rgb(color), time_s, lens, fresh, unit_m, camera)


def _best(
    device: Any, stream: str, formats: list[str], size: tuple[int, int], fps: float
) -> tuple[Any, Any] | None:
    """A sensor and its mode. The link decides which are offered; rate matters before size."""

    def shortfall(offer: tuple[Any, Any]) -> tuple[float, ...]:
        mode = offer[1]
        misfit = abs(log(mode.width() / size[0])) + abs(log(mode.height() / size[1]))
        return max(fps - mode.fps(), 0), misfit, mode.fps(), formats.index(mode.format().name)

    offers = [
        (sensor, profile.as_video_stream_profile())
        for sensor in device.query_sensors()
        for profile in sensor.get_stream_profiles()
        if profile.stream_type().name == stream and profile.format().name in formats
    ]
    return min(offers, key=shortfall, default=None)


def _lens(profile: Any) -> Lens:
    lens = profile.get_intrinsics()
    return Lens(lens.fx, lens.fy, lens.ppx, lens.ppy)


def _depth_camera(sensor: Any, depth: Any, color: Any) -> DepthCamera:
    pose, in_mm = depth.get_extrinsics_to(color), sdk().option.stereo_baseline
    rotation = np.reshape(pose.rotation, (3, 3)).T  # the SDK's is column by column
    baseline_m = (
        sensor.get_option(in_mm) / 1000 if sensor.supports(in_mm) else DepthCamera.baseline_m
    )
    pose = tuple(rotation.ravel().tolist()), tuple(pose.translation)
    # A D455's lens is called inverse Brown-Conrady, but the SDK projects through it forwards.
    lens = color.get_intrinsics()
    distortion = lens.coeffs if "brown_conrady" in lens.model.name else DepthCamera.color_distortion
    return DepthCamera(_lens(depth), *pose, baseline_m, tuple(distortion))


def _rgb(color: Any) -> Array:
    """A copy: the SDK's arrays are views of a small pool."""
    pixels: Array = np.asarray(color.get_data()).view(np.uint8)
    pixels = pixels.reshape(color.height, color.width, -1)
    code = TO_RGB[color.profile.format().name]
    return pixels.copy() if code is None else cv2.cvtColor(pixels, code)
