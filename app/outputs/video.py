"""Encodes a video file, with or without alpha."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange

from app.decoding import opened
from app.errors import UserError
from app.outputs.files import Write, drafts_in, encoders, publish
from app.outputs.sound import Sound
from app.storage.windows import check_not_open
from gpu_kernels.backend import Array

TICK_S = Fraction(1, 90_000)
SMPTE_170M, BT_709 = 6, 1  # FFmpeg's names for the BT.601 matrix, and for sRGB's primaries
THREADS = 8  # whatever the number of cores, as the encoded pictures depend on it
QP_TO_LAMBDA = 118  # FFmpeg's `-qscale N` sets a global quality of N times this


@dataclass(frozen=True)
class Encoding:
    codec: str
    pixels: str
    options: dict[str, str] = field(default_factory=dict)


H264 = Encoding("libx264", "yuv420p", {"crf": "18", "preset": "veryfast"})
VP9_OPTIONS = {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}
OPAQUE = {
    ".mp4": H264,
    ".mkv": H264,
    ".mov": H264,
    ".webm": Encoding("libvpx-vp9", "yuv420p", VP9_OPTIONS),
}
WITH_ALPHA = {
    ".mov": Encoding(
        "prores_ks",
        "yuva444p10le",
        {"profile": "4444", "flags": "+qscale", "global_quality": str(4 * QP_TO_LAMBDA)},
    ),
    ".webm": Encoding("libvpx-vp9", "yuva420p", VP9_OPTIONS),
}


@contextmanager
def video_file(
    path: Path, size: tuple[int, int], fps: float, alpha: bool, sound_from: Path | None
) -> Iterator[Write]:
    """Takes I420, or with `alpha` RGBA."""
    encodings, suffix = WITH_ALPHA if alpha else OPAQUE, path.suffix.lower()
    if suffix not in encodings:
        raise UserError(f"Can't write {path}. Name a folder, or end in {', '.join(encodings)}.")
    check_not_open(path)
    with drafts_in(path.parent, path) as drafts:
        draft = drafts.resolve() / f"video{suffix}"
        with ExitStack() as stack:
            container = stack.enter_context(av.open(str(draft), "w"))
            stream, sound = add_stream(container, encodings[suffix], size, fps), None
            stream.cctx.thread_count = THREADS
            if sound_from and (source := stack.enter_context(opened(sound_from))).streams.audio:
                sound = Sound(source, container, "libopus" if suffix == ".webm" else "aac")

            def encode(frame: av.VideoFrame | None) -> None:
                for packet in stream.encode(frame):
                    packet.duration = round(1 / fps / (packet.time_base or TICK_S))
                    container.mux(packet)
                if sound and frame:
                    sound.copy_until((frame.time or 0) + 1 / fps)

            with encoders(1) as submit:
                yield lambda pixels, time_s: submit(encode, video_frame(pixels, alpha, time_s))
            encode(None)
            if sound:
                sound.finish()
        publish(draft, path)


def add_stream(
    container: OutputContainer, encoding: Encoding, size: tuple[int, int], fps: float
) -> av.VideoStream:
    rate = Fraction(fps).limit_denominator(1001)
    stream = cast(av.VideoStream, container.add_stream(encoding.codec, rate, encoding.options))
    codec = stream.cctx
    codec.width, codec.height, codec.pix_fmt = *size, encoding.pixels
    codec.time_base, codec.thread_type = TICK_S, "AUTO"
    codec.colorspace, codec.color_range = SMPTE_170M, ColorRange.MPEG
    codec.color_primaries = codec.color_trc = BT_709
    return stream


def video_frame(pixels: Array, alpha: bool, time_s: float) -> av.VideoFrame:
    frame = av.VideoFrame.from_ndarray(pixels, "rgba" if alpha else "yuv420p")
    frame.pts, frame.time_base = round(time_s / TICK_S), TICK_S
    return frame
