"""From the RealSense SDK's frame (848x480 depth, to be registered) to `send`.

Each frame carries its number as a stamp on the speaker, which is read back from the pixels sent.
"""

from contextlib import closing
from time import perf_counter
from typing import Any

import cv2
import numpy as np
import pytest

from app.networks import fetch_networks
from app.pipeline.processor import Processor
from app.pipeline.session import Session
from app.settings import Settings
from benchmarks.live.harness import (
    Sink,
    apart_from_the_user,
    arguments,
    clip,
    next_tick,
    there_and_back,
)
from gpu_kernels.backend import Array, open_backend
from segmentation.frame import Frame
from tests.sources.software_camera import Bus, SoftwareCamera

CLIP, BITS, BIT_PX = 90, 7, 8
DEPTH_SIZE, DEPTH_FOCAL, COLOR_FOCAL = (848, 480), 0.5, 0.72  # the software camera's, in widths


class TimedSensor:
    """Notes when the SDK is handed a frame."""

    def __init__(self, sensor: Any) -> None:
        self._sensor, self.handed_s, self.number = sensor, dict[int, float](), 0

    def on_video_frame(self, frame: Any) -> None:
        self.handed_s[self.number] = perf_counter()
        self._sensor.on_video_frame(frame)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sensor, name)


def stamp_place(frames: list[Frame]) -> tuple[int, int]:
    """The row and column that lie deepest inside the speaker throughout."""
    with closing(Processor(open_backend("cpu"), frames[0].size, live=False)) as processor:
        processor.segmenter.networks = fetch_networks(None)
        inside = np.all([processor.process(f, Settings())[1].alpha > 250 for f in frames][10:], 0)
    depth = cv2.distanceTransform(np.pad(inside.astype(np.uint8), 1), cv2.DIST_L2, 3)
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    return int(row), int(column) - BITS * BIT_PX // 2


def as_the_depth_camera_sees(frame: Frame) -> Array:
    assert frame.depth is not None, "the source needs depth"
    scale = DEPTH_FOCAL * DEPTH_SIZE[0] / (COLOR_FOCAL * frame.size[0])
    shift = (np.array(DEPTH_SIZE) - scale * np.array(frame.size)) / 2
    move = np.column_stack([scale * np.eye(2), shift])
    return cv2.warpAffine(
        frame.depth, move, DEPTH_SIZE, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )


def main() -> None:
    options = arguments(__doc__, frames=600)
    frames = clip(options.source, options.size, CLIP)
    (width, height), (row, left) = frames[0].size, stamp_place(frames)
    depths, colors = [as_the_depth_camera_sees(f) for f in frames], [f.color.copy() for f in frames]
    for number, color in enumerate(colors):
        bits = ((number + 1) >> np.arange(BITS)) & 1
        color[row : row + BIT_PX, left : left + BITS * BIT_PX] = 255 * bits.repeat(BIT_PX)[:, None]

    camera = SoftwareCamera(
        [(width, height, 30)], [(*DEPTH_SIZE, 30)], unit_m=frames[0].depth_unit_m
    )
    bus, late_ms = Bus(pytest.MonkeyPatch()), []
    bus.plug(camera)
    sensor = camera.color = TimedSensor(camera.color)

    def read_stamp(i420: Array) -> None:
        now, start = perf_counter(), (row + BIT_PX // 2) * width + left + BIT_PX // 2
        bits = i420.ravel()[start::BIT_PX][:BITS] > 128
        if handed_s := sensor.handed_s.pop(int(bits @ (1 << np.arange(BITS))) - 1, None):
            late_ms.append(1000 * (now - handed_s))

    numbers = there_and_back(len(frames))

    def feed(count: int) -> None:
        for _ in range(count):
            next_tick()
            sensor.number = next(numbers)
            camera.send(colors[sensor.number], depths[sensor.number])

    settings = Settings(source="realsense", size=(width, height), backend="cpu")
    with apart_from_the_user(), Session(settings) as session:
        session.go_on_air()
        while session.status.fps < 20 or session.status.compiled is not None:
            feed(60)
        sensor.handed_s.clear()
        Sink.on_send = read_stamp
        feed(options.frames)
        next_tick()
        Sink.on_send = lambda _: None
        cues = ", ".join(sorted(session.status.cues))
    median, p99 = np.percentile(late_ms, [50, 99])
    print(
        f"{width}x{height} ({cues}): mean {np.mean(late_ms):.2f} ms, median {median:.2f} ms, "
        f"p99 {p99:.2f} ms; {len(late_ms)} of {options.frames} stamps came through"
    )


if __name__ == "__main__":
    main()
