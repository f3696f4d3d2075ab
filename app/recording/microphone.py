"""Microphones, through PulseAudio or PipeWire, WASAPI or Core Audio."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from app import cures
from app.errors import UserError
from gpu_kernels.backend import Array

RATE_HZ, BLOCK = 48_000, 960
REMEMBERED_BLOCKS = 200  # more than a sound server's largest buffer, of 2 s


class Sound(NamedTuple):
    samples: Array  # mono float32, at RATE_HZ
    time_s: float  # of the first, by the session's clock


def microphone_names() -> list[str]:
    return [device.name for device in _soundcard().all_microphones()]


def find_microphone(name: str | None) -> Any:
    """By a part of its name, or the system's own. What the speakers play is never taken."""
    soundcard = _soundcard()
    if not (devices := soundcard.all_microphones()):
        raise UserError("There is no microphone. Plug one in, or choose none.")
    if name is None:
        # Asking for it fails on a PulseAudio that has no output.
        usual = soundcard.default_microphone().id if soundcard.all_speakers() else None
        return next((device for device in devices if device.id == usual), devices[0])
    found = [device for device in devices if name in (device.name, device.id)]
    found = found or [device for device in devices if name.casefold() in device.name.casefold()]
    if not found:
        names = ", ".join(f'"{device.name}"' for device in devices)
        raise UserError(f'There is no microphone "{name}". Plug it in, or choose from {names}.')
    return found[0]


def is_plugged_in(device: Any) -> bool:
    """PulseAudio would carry on from another source without a word."""
    return any(other.id == device.id for other in _soundcard().all_microphones())


@contextmanager
def listening(device: Any) -> Iterator[Iterator[Array]]:
    """Blocks of mono samples. An interface may have the voice on any one of two inputs."""
    with device.recorder(RATE_HZ, min(device.channels, 2), BLOCK) as stream:
        yield (stream.record(BLOCK).mean(axis=1) for _ in iter(int, 1))


class SoundClock:
    """Tells when a block was spoken from when it arrived.

    A block can be late but never early, so the least delay of the last few is the true one.
    That follows the sound card's drift, and ignores a busy computer.
    """

    def __init__(self) -> None:
        self._count, self._starts_s = 0, deque[float](maxlen=REMEMBERED_BLOCKS)

    def stamp(self, samples: Array, arrived_s: float) -> Sound:
        first, self._count = self._count, self._count + len(samples)
        self._starts_s.append(arrived_s - self._count / RATE_HZ)
        return Sound(samples, min(self._starts_s) + first / RATE_HZ)


def _soundcard() -> Any:
    if isinstance(library := _connected(), str):
        raise UserError(library)
    return library


@cache
def _connected() -> Any:
    """The library, or why there is none. Each failed attempt would leave a thread behind."""
    try:
        import soundcard  # on Linux, this connects to the sound server
    except OSError:
        cure = cures.install("libpulse") if sys.platform == "linux" else "Reinstall Downstage."
        return f"The microphone lacks a library. {cure}"
    except AssertionError:
        return (
            "There is no sound server. Start PipeWire or PulseAudio and then Downstage, "
            "or choose none as the microphone."
        )
    return soundcard
