"""An hour's recording, as fast as it encodes: its memory, and how far sound and picture part.

The picture is tiny, the sound card runs 100 ppm fast, and its blocks arrive up to 80 ms late.
A clap and a flash come together once a minute. Linux only.
"""

import resource
import tempfile
from contextlib import closing
from pathlib import Path

import av
import numpy as np

from app.recording.microphone import BLOCK, RATE_HZ, SoundClock
from app.recording.movie import Movie

MINUTES, FPS, DRIFT = 60, 30, 1e-4


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def record(path: Path) -> None:
    random, clock, shown = np.random.default_rng(0), SoundClock(), 0
    with closing(Movie(path, (32, 32), FPS)) as movie:
        for first in range(0, 60 * MINUTES * RATE_HZ, BLOCK):
            spoken_s = np.arange(first, first + BLOCK) / RATE_HZ / (1 + DRIFT)
            while shown / FPS < spoken_s[-1]:
                flash = shown // FPS % 60 == 30
                movie.add_picture(np.full((48, 32), 128 + 100 * flash, np.uint8), shown / FPS)
                shown += 1
            samples = np.sin(2000 * spoken_s) * (spoken_s % 60 // 1 == 30)
            movie.add_sound(clock.stamp(samples, spoken_s[-1] + 0.08 * random.random() ** 4))
            if first % (600 * RATE_HZ) == 60 * RATE_HZ:
                print(f"minute {first // RATE_HZ // 60}: {resident_mb():.1f} MB")


def main() -> None:
    flashes_s, claps_s = dict[int, float](), dict[int, float]()  # by the minute
    with tempfile.TemporaryDirectory() as folder:
        record(path := Path(folder, "hour.mp4"))
        with av.open(str(path)) as file:
            for frame in file.decode():
                minute, values = int(frame.time // 60), frame.to_ndarray()
                if isinstance(frame, av.VideoFrame) and values[0, 0] > 180:
                    flashes_s.setdefault(minute, frame.time)
                elif isinstance(frame, av.AudioFrame) and (loud := np.abs(values) > 0.3).any():
                    claps_s.setdefault(minute, frame.time + loud.argmax() / RATE_HZ)
    worst_s = max(abs(claps_s[minute] - flashes_s[minute]) for minute in range(MINUTES))
    print(f"sound and picture part by {1000 * worst_s:.1f} ms at most")


if __name__ == "__main__":
    main()
