"""The microphone's thread. The microphone is open only while something needs it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from app.errors import UserError
from app.pipeline.controls import Controls
from app.pipeline.worker import UNTIL_WOKEN_S, Worker
from app.recording import microphone
from app.recording.microphone import Sound, SoundClock
from gpu_kernels.backend import Array

CHECK_S = 0.25  # between looks at whether it is still there, or back
LEVEL_FALL = 0.9  # a block
UNPLUGGED = "The microphone has stopped, so there is no sound. Plug it in again, or choose another."


class Listening(Worker):
    def __init__(
        self, controls: Controls, recording: Callable[[], bool], deliver: Callable[[Sound], None]
    ) -> None:
        super().__init__("microphone")
        self.level = 0.0  # the recent peak, 0-1
        self.hearing = False
        self._controls, self._recording, self._deliver = controls, recording, deliver
        self._opened, self._clock = ExitStack(), SoundClock()
        self._blocks: Iterator[Array] | None = None
        self._device: Any = None
        self._name, self._check_s = controls.settings.microphone, 0.0

    def step(self) -> float:
        name = self._controls.settings.microphone
        wanted = name != "none" and (self._controls.metering or self._recording())
        if name != self._name or not wanted:
            self.close()
            self._name, self.problem = name, ""
        if not wanted:
            return UNTIL_WOKEN_S
        try:
            self._listen(self._blocks or self._open(name))
        except Exception as error:  # each system's library has its own kinds
            self.close()
            self.report(error if isinstance(error, UserError) else UserError(UNPLUGGED))
            return CHECK_S
        return 0.0

    def close(self) -> None:
        self._blocks, self.level, self.hearing = None, 0.0, False
        with suppress(Exception):
            self._opened.close()

    def _open(self, name: str | None) -> Iterator[Array]:
        self._device, self._clock = microphone.find_microphone(name), SoundClock()
        self._blocks = self._opened.enter_context(microphone.listening(self._device))
        return self._blocks

    def _listen(self, blocks: Iterator[Array]) -> None:
        samples, now = next(blocks), self._controls.clock()
        if now > self._check_s:
            self._check_s = now + CHECK_S
            if not microphone.is_plugged_in(self._device):
                raise UserError(UNPLUGGED)
        self.level = max(float(np.abs(samples).max()), LEVEL_FALL * self.level)
        self.problem, self.hearing = "", True
        self._deliver(self._clock.stamp(samples, now))
