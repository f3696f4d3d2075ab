"""A RealSense that is plugged in."""

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic
from typing import Any

from app import cures
from app.errors import UserError
from app.settings import Settings
from app.sources.realsense.sdk import context, explained, sdk
from app.sources.realsense.streams import POLL_MS, Streams
from app.sources.source import Camera, camera_mode
from segmentation.frame import Frame

FIRST_FRAME_S, NEXT_FRAME_S = 3.0, 1.0  # then the camera counts as stopped
MAINS = {"50": 1, "60": 2, "auto": 3}


def cameras() -> list[Camera]:
    try:
        found = devices()
    except UserError:  # `doctor` tells why
        return []
    names = [_info(device, "name") for device in found]
    listed = []
    for name, device in zip(names, found, strict=True):
        serial = _info(device, "serial_number")
        unique = f"{name} ({serial})" if names.count(name) > 1 else name
        listed.append(Camera(f"realsense:{serial}", unique, "realsense", _slow_link(device)))
    return listed


class RealSense(Streams):
    """`realsense` is the first one, and `realsense:SERIAL` a certain one.

    It drives the sensors itself: the SDK's `pipeline` waits 15 s for a camera that has gone.
    """

    live = True

    def __init__(self, spec: str, settings: Settings) -> None:
        serial = spec.partition(":")[2]
        found = [one for one in devices() if serial in ("", _info(one, "serial_number"))]
        if not found:
            raise UserError(f"The RealSense {serial}".strip() + " is not plugged in. Plug it in.")
        self.name = _info(found[0], "name")
        self.key = f"realsense:{_info(found[0], 'serial_number')}"
        self._started: list[Any] = []
        try:
            self._choose(found[0], *camera_mode(settings))
            self._start()
        except RuntimeError as error:
            self.close()
            raise explained(error, self.name) from None
        self.notice = _slow_link(found[0])
        self.adjust(settings)

    def frames(self) -> Iterator[Frame]:
        try:
            yield from self._frames(self._framesets())
        except RuntimeError as error:
            raise explained(error, self.name) from None

    def adjust(self, settings: Settings) -> None:
        steps_a_ms = 1000 if self._one_sensor else 10  # a colour camera counts in 100 µs
        values = {
            "auto_exposure_priority": 0,  # or the frame rate falls in dim light
            "enable_auto_exposure": settings.exposure_ms is None,
            "exposure": settings.exposure_ms and settings.exposure_ms * steps_a_ms,
            "enable_auto_white_balance": settings.white_balance_k is None,
            "white_balance": settings.white_balance_k,
            "power_line_frequency": MAINS[settings.mains],
        }
        for name, value in values.items():
            option, sensor = getattr(sdk().option, name), self._color_sensor
            with suppress(RuntimeError):  # each model lacks some of them
                if value is not None:
                    _set_option(sensor, option, value)

    def _start(self) -> None:
        self._syncer = sdk().syncer()
        wanted = [(self._color_sensor, [self._color])]
        if self._depth and self._one_sensor:
            wanted[0][1].append(self._depth[1])
        elif self._depth:
            wanted.append((self._depth[0], [self._depth[1]]))
        for sensor, profiles in wanted:
            sensor.open(profiles)
            self._started.append(sensor)
        for sensor in self._started:
            sensor.start(self._syncer)

    def close(self) -> None:
        while self._started:
            sensor = self._started.pop()
            for end in sensor.stop, sensor.close:
                with suppress(RuntimeError):  # it may be unplugged, or not have started
                    end()

    def _framesets(self) -> Iterator[Any]:
        deadline_s = monotonic() + FIRST_FRAME_S
        while True:
            arrived, frameset = self._syncer.try_wait_for_frames(POLL_MS)
            if arrived:
                yield frameset
            if arrived and frameset.get_color_frame():
                deadline_s = monotonic() + NEXT_FRAME_S
            elif monotonic() > deadline_s:
                raise UserError(cures.stopped(self.name))


def _set_option(sensor: Any, option: Any, value: float) -> None:
    """To the nearest value that the sensor takes."""
    limits = sensor.get_option_range(option)
    if limits.max <= limits.min:  # the query has failed
        return
    if option == sdk().option.power_line_frequency and value > limits.max:
        value = limits.default  # it has no automatic mode, and the nearest is 60 Hz
        if value > limits.max:
            return
    value = min(max(value, limits.min), limits.max)
    if limits.step:
        value = limits.min + round((value - limits.min) / limits.step) * limits.step
    sensor.set_option(option, value)


def devices() -> list[Any]:
    try:
        return sorted(context().query_devices(), key=lambda device: _info(device, "serial_number"))
    except RuntimeError as error:
        reason = " ".join(str(error).split())
        raise UserError(
            f"The RealSense SDK can't look for cameras ({reason}). Webcams do not need it. "
            f"If you have a RealSense: {cures.allow_realsense()}"
        ) from None


def _info(device: Any, name: str) -> str:
    field = getattr(sdk().camera_info, name)
    return str(device.get_info(field)) if device.supports(field) else ""


def _slow_link(device: Any) -> str:
    if not _info(device, "usb_type_descriptor").startswith("2"):
        return ""
    return "The RealSense is on USB 2, so its picture is smaller. Use a USB 3 port and cable."
