"""Carries a video's sound over to its render."""

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

import av
from av.container import InputContainer, OutputContainer

RATE_HZ = 48_000  # the one rate that both AAC and Opus take


class Sound:
    def __init__(self, source: InputContainer, target: OutputContainer, codec: str) -> None:
        video = source.streams.video[0]
        self._start_s = (video.start_time or 0) * (video.time_base or 0)
        self._frames, self._target, self._copied_s = _readable(source), target, 0.0
        self._stream = cast(av.AudioStream, target.add_stream(codec, RATE_HZ))

    def copy_until(self, time_s: float) -> None:
        while self._copied_s < time_s and (frame := next(self._frames, None)):
            if frame.pts is not None and frame.time_base:
                frame.pts -= round(self._start_s / frame.time_base)
                self._copied_s = float(frame.pts * frame.time_base) + frame.samples / frame.rate
            if (frame.pts or 0) >= 0:
                self._target.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._target.mux(self._stream.encode(None))


def _readable(source: InputContainer) -> Iterator[av.AudioFrame]:
    """Of the track that a player would choose. The video's reader reports a damaged file."""
    stream = cast(av.AudioStream, source.streams.best("audio") or source.streams.audio[0])
    with suppress(av.FFmpegError):
        for packet in source.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()
