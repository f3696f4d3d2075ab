"""Fits the matting network's work to what the machine can do within a frame."""

import os
from collections import deque
from statistics import median
from typing import NamedTuple

from app.settings import Quality
from segmentation.person.networks import BEST_PIXELS, FINEST_PIXELS

SMALL_PIXELS = 52_000
FIRST_THREADS, MOST_THREADS = 2, 4  # a second one nearly halves the wait, at little cost
JUDGED_INFERENCES = 30
# Fractions of a frame's time: the most that an inference may take, and the most that `finest` may
# take of all its threads to be chosen unasked, and to be kept.
TOO_SLOW, CHEAP, STILL_CHEAP = 0.95, 0.35, 0.6
FIRST_WAIT_S = 30.0  # whatever kept the machine busy may have ended by then


class Gear(NamedTuple):
    pixels: int  # 0 is the light quality
    threads: int


def first_gear(quality: Quality, on_gpu: bool) -> Gear:
    pixels = FINEST_PIXELS if quality == "finest" else BEST_PIXELS
    return Gear(pixels, _threads(FIRST_THREADS, on_gpu))


def _threads(wanted: int, on_gpu: bool) -> int:
    return 1 if on_gpu else min(os.process_cpu_count() or 1, wanted)


class Pace:
    """More threads come first. Only `auto` goes on to a smaller input, and then to `light`."""

    def __init__(self, quality: Quality, on_gpu: bool) -> None:
        self.times_s: deque[float] = deque(maxlen=JUDGED_INFERENCES)
        first, threads = first_gear(quality, on_gpu), _threads(MOST_THREADS, on_gpu)
        gears = [first, Gear(first.pixels, threads)]
        if quality == "auto":
            finest = Gear(FINEST_PIXELS, first.threads)
            gears = [finest, *gears, Gear(SMALL_PIXELS, threads), Gear(0, 0)]
        self._gears = list(dict.fromkeys(gears))
        self._first = self._number = self._gears.index(first)
        self._retry_s, self._wait_s = 0.0, FIRST_WAIT_S

    def gear(self, frame_s: float, now_s: float) -> Gear:
        if self._number > self._first and now_s > self._retry_s:
            self._shift(self._first)
            self._wait_s *= 2  # each try on a slow machine drops some frames
        elif len(self.times_s) == JUDGED_INFERENCES:
            load = median(self.times_s.copy()) / frame_s
            threads = self._gears[self._number].threads
            limit = STILL_CHEAP / threads if self._number < self._first else TOO_SLOW
            is_cheap = load * threads * FINEST_PIXELS / BEST_PIXELS < CHEAP
            if load > limit and self._number + 1 < len(self._gears):
                self._shift(self._number + 1)
                self._retry_s = now_s + self._wait_s
            elif is_cheap and self._number == self._first > 0 and now_s > self._retry_s:
                self._shift(0)
        return self._gears[self._number]

    def _shift(self, number: int) -> None:
        self._number = number
        self.times_s.clear()
