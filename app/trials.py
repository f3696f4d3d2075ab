"""`auto` takes a GPU only after it has done the CPU's work, and faster. The verdict is kept."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from app.storage.files import write_atomically


class Verdict(NamedTuple):
    takes_gpu: bool
    reason: str


class Trial(NamedTuple):
    name: str  # of its file in the cache
    subject: str  # the card, its driver and the software: another one is tried afresh

    def remembered(self) -> Verdict | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return Verdict(*json.loads(self._path().read_text("utf-8"))[self.subject])
        return None

    def verdict(self, judge: Callable[[], Verdict]) -> Verdict:
        """It blocks, unless one is remembered."""
        if verdict := self.remembered():
            return verdict
        try:
            verdict = judge()
        except Exception as error:  # a package, the compiler or the driver: each has its own kind
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            verdict = Verdict(False, f"It failed its trial ({cause or type(error).__name__}).")
        if threading.main_thread().is_alive():  # or quitting has cut the trial short
            record = json.dumps({self.subject: verdict}).encode()
            write_atomically(self._path(), lambda file: file.write(record))
        return verdict

    def _path(self) -> Path:
        return user_cache_path("downstage", False) / f"{self.name}.json"
