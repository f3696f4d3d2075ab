"""Reads a recording back, as far as it plays."""

from contextlib import suppress

import av
import numpy as np

from app.recording.microphone import RATE_HZ


class Film:
    def __init__(self, path):
        self.pictures, self.times_s, blocks = [], [], [np.zeros(0)]
        with av.open(str(path)) as file, suppress(av.InvalidDataError):
            self.codecs = [stream.cctx.name for stream in file.streams]
            self.chapters = {
                one["metadata"]["title"]: float(one["start"] * one["time_base"])
                for one in file.chapters()
            }
            for frame in file.decode():
                if isinstance(frame, av.VideoFrame):
                    self.pictures.append(frame.to_ndarray(format="rgb24"))
                    self.times_s.append(frame.time)
                else:
                    blocks.append(frame.to_ndarray()[0])
        self.sound = np.concatenate(blocks)

    @property
    def pitch_hz(self):
        return np.abs(np.fft.rfft(self.sound)).argmax() * RATE_HZ / len(self.sound)

    @property
    def loud(self):
        """For each tenth of a second."""
        tenths = self.sound[: len(self.sound) // 4800 * 4800].reshape(-1, 4800)
        return tenths.std(axis=1) > 0.05


def film_so_far(path):
    with suppress(av.FFmpegError, OSError):
        return Film(path)
    return None


def seconds_in(path):
    film = film_so_far(path)
    return film.times_s[-1] if film and film.times_s else 0
