"""A fragmented MP4, which plays up to its last whole fragment whatever happens next."""

from contextlib import ExitStack
from datetime import datetime
from fractions import Fraction
from itertools import count
from pathlib import Path

import av
import numpy as np
import platformdirs

from app.errors import UserError
from app.outputs.video import Encoding, add_stream, video_frame
from app.recording.chapters import ROOM, Chapters
from app.recording.microphone import RATE_HZ, Sound
from app.storage.windows import check_name
from gpu_kernels.backend import Array

# With no look-ahead, a picture is on the disk within a fragment's time.
LIVE_H264 = Encoding(
    "libx264",
    "yuv420p",
    {"crf": "21", "preset": "superfast", "tune": "zerolatency", "x264-params": "keyint=60"},
)
FRAGMENTED = {
    "movflags": "empty_moov+default_base_moof+frag_keyframe",
    "frag_duration": "500000",
    "flush_packets": "1",
    "max_interleave_delta": "300000",  # pictures do not wait for a late sound
}
SOUND_BITS_A_SECOND = 128_000
PRIMING = 1024  # samples that the AAC encoder puts before the first
SLACK, JUMP = RATE_HZ // 500, RATE_HZ // 40  # samples
MOST_STRETCH = 3  # samples a block: a twentieth of a semitone


def new_name() -> Path:
    stem = f"Downstage {datetime.now():%Y-%m-%d %H.%M.%S}"
    names = (f"{stem} ({number}).mp4" if number > 1 else f"{stem}.mp4" for number in count(1))
    paths = (platformdirs.user_videos_path() / name for name in names)
    return next(path for path in paths if not path.exists())


def claim(path: Path) -> Path:
    """Make the file, empty, so that nobody else does."""
    if path.suffix.lower() != ".mp4":
        raise UserError(f"Can't record into {path}. Give a name that ends in .mp4.")
    check_name(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
    except OSError as error:
        reason = "it exists already" if path.exists() else error.strerror
        raise UserError(f"Can't record into {path}: {reason}. Choose another name.") from None
    return path.resolve()


class Movie:
    """Times are seconds from its start."""

    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None:
        with ExitStack() as opened:
            self._file = opened.enter_context(av.open(str(path), "w", "mp4", options=FRAGMENTED))
            self._file.metadata["comment"] = ROOM
            self._video = add_stream(self._file, LIVE_H264, size, fps)
            self._video.cctx.thread_count = 1 + size[0] * size[1] // 2_000_000
            self._audio = self._file.add_stream("aac", RATE_HZ, layout="mono")
            self._audio.cctx.bit_rate = SOUND_BITS_A_SECOND
            self._file.start_encoding()
            self.chapters = Chapters(path)
            opened.callback(self.chapters.close)
            self._opened = opened.pop_all()
        self._period_s, self._end_s, self._samples = 1 / fps, 0.0, PRIMING
        self._silent = True  # so the next sound has nothing to join smoothly

    def add_picture(self, i420: Array, time_s: float) -> None:
        self._end_s = time_s + self._period_s
        self._encode(video_frame(i420, False, time_s))

    def add_sound(self, sound: Sound) -> None:
        """A sound card's second is not the clock's, so a block is stretched or shrunk a little."""
        samples, gap = sound.samples, round(sound.time_s * RATE_HZ) - self._samples
        if self._silent or abs(gap) > JUMP:
            self.add_silence(sound.time_s)
            samples = samples[max(-gap, 0) :]
        elif stretch := int(np.clip(gap / SLACK, -MOST_STRETCH, MOST_STRETCH)):
            places = np.linspace(0, len(samples) - 1, len(samples) + stretch)
            samples = np.interp(places, np.arange(len(samples)), samples)
        self._write_sound(samples)
        self._silent &= not len(samples)

    def add_silence(self, until_s: float) -> None:
        while (missing := round(until_s * RATE_HZ) - self._samples) > 0:
            self._write_sound(np.zeros(min(missing, RATE_HZ)))
            self._silent = True

    def close(self) -> None:
        with self._opened:
            self.add_silence(self._end_s)
            self._encode(None)
            self._file.mux(self._audio.encode(None))

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._video.encode(frame):
            packet.duration = round(self._period_s / (packet.time_base or 1))
            self._file.mux(packet)

    def _write_sound(self, samples: Array) -> None:
        if len(samples):
            frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "fltp", "mono")
            frame.rate, frame.time_base, frame.pts = RATE_HZ, Fraction(1, RATE_HZ), self._samples
            self._samples += len(samples)
            self._file.mux(self._audio.encode(frame))
