"""Video files as phones and editors write them -> upright sRGB, for sources and backgrounds."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import Colorspace, VideoReformatter

from app.settings import LARGEST_SIDE_PX
from gpu_kernels.backend import Array

CAUTION = {
    "protocol_whitelist": "none",  # or a playlist would fetch what it lists
    "max_pixels": str(4 * LARGEST_SIDE_PX**2),  # opening a file decodes its first picture
}
DECODING_TIMES_ONLY = "avi", "asf"  # with B-frames, FFmpeg's guess of the other times is shuffled
MISSING_S = 0.5  # of the length that a file declares; then it has been cut short

UNTAGGED, BT_2020, PQ, HLG = 2, 9, 16, 18  # code points of ITU-T H.273
WHITE_NITS = 203  # HDR's paper white, by ITU-R BT.2408
WHITE_LEVEL = 8192  # in 16 bits of linear light, which leaves room for highlights
KNEE = 0.8  # of white; brighter light is compressed, so that highlights keep their detail
TO_BT_709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    with (
        path.open("rb") as file,
        av.open(file, "r", options=CAUTION) as container,
    ):
        yield container


class Pictures:
    """The first video stream's pictures: all that can be read."""

    def __init__(self, container: InputContainer) -> None:
        self._container, self.stream = container, container.streams.video[0]
        self.fps = float(self.stream.average_rate or self.stream.guessed_rate or 30)
        self.damaged = False  # certain once they have all been read

    def __iter__(self) -> Iterator[tuple[av.VideoFrame, float]]:
        """Each with its time from the first."""
        by_decoding = self._container.format.name in DECODING_TIMES_ONLY
        time_s, last = -1 / self.fps, None
        for frame in self._decoded():
            stamp = frame.dts if by_decoding else frame.pts
            step = 0 if stamp is None or last is None else stamp - last
            step_s = float(step * (self.stream.time_base or 0))
            time_s, last = time_s + (step_s if step_s > 0 else 1 / self.fps), stamp
            yield frame, time_s

    def _decoded(self) -> Iterator[av.VideoFrame]:
        end_s = 0.0
        try:
            for packet in self._container.demux():
                self.damaged |= packet.is_corrupt
                if packet.pts is not None and packet.time_base:
                    end = packet.pts + (packet.duration or 0)
                    end_s = max(end_s, float(end * packet.time_base))
                if packet.size and packet.stream_index == self.stream.index:
                    yield from self._decode(packet)
        except av.FFmpegError:
            self.damaged = True
        yield from self._decode(None)
        self.damaged |= 0 < end_s < (self._container.duration or 0) / av.time_base - MISSING_S

    def _decode(self, packet: av.Packet[Any] | None) -> list[av.VideoFrame]:
        try:
            return self.stream.decode(packet)
        except av.FFmpegError:
            self.damaged = True
            return []


class Developer:
    """Turns one stream's pictures into what a player shows."""

    def __init__(self, first: av.VideoFrame, stream: av.VideoStream) -> None:
        self._reformatter = VideoReformatter()
        matrix = first.side_data.get("DISPLAYMATRIX")
        # It takes (x, y) to (ax + cy, bx + dy), and holds mirrorings as well as turns.
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        self._steps = [-1 if sign < 0 else 1 for sign in ((b, c) if self._transposed else (d, a))]
        size = round(first.width * float(stream.sample_aspect_ratio or 1)), first.height
        self.size = size[::-1] if self._transposed else size

    def rgb(self, frame: av.VideoFrame, size: tuple[int, int]) -> Array:
        hdr = frame.color_trc in (PQ, HLG)
        # Players take untagged HD for BT.709, where FFmpeg takes it for BT.601.
        hd = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
        rgb: Array = self._reformatter.reformat(
            frame,
            *(size[::-1] if self._transposed else size),
            format="rgb48le" if hdr else "rgb24",
            src_colorspace=Colorspace.ITU709 if hd and frame.colorspace == UNTAGGED else None,
            interpolation="BICUBIC",
        ).to_ndarray()
        if hdr:
            light = _to_light(frame.color_trc).take(rgb)
            if frame.color_primaries in (BT_2020, UNTAGGED):
                light = cv2.transform(light, TO_BT_709)
            rgb = _to_srgb().take(light)
        rgb = rgb.swapaxes(0, 1) if self._transposed else rgb
        return np.ascontiguousarray(rgb[:: self._steps[0], :: self._steps[1]])


@cache
def _to_light(transfer: int) -> Array:
    """ITU-R BT.2100's curves as a table. FFmpeg's own conversion shifts hues, and starts slowly."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 1e4 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        # The display's gamma goes on each channel and not on luminance, so that a table holds it.
        nits = 1e3 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    table: Array = (WHITE_LEVEL * nits / WHITE_NITS).round().clip(0, 2**16 - 1).astype(np.uint16)
    return table


@cache
def _to_srgb() -> Array:
    light = np.arange(2**16) / WHITE_LEVEL
    over = (light - KNEE).clip(0)
    light = light.clip(0, KNEE) + over / (1 + over / (1 - KNEE))
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    table: Array = (255 * signal).round().astype(np.uint8)
    return table
