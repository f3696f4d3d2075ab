"""Opens the file that a setting names, without making the call wait for it."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Protocol

from app.errors import UserError
from app.stage.files import stamp

WATCH_S = 0.4  # between looks at the file


class Closable(Protocol):
    def close(self) -> None: ...


class Loader[Name: str | os.PathLike[str], T: Closable]:
    """Holds the last thing that opened well.

    Live, a thread opens it, opens it again when the file changes, and puts a failure in `problem`.
    Otherwise `get` opens it and raises.
    """

    def __init__(self, open_named: Callable[[Name], T], live: bool) -> None:
        self._open, self._live = open_named, live
        self.current: T | None = None
        self.problem = ""
        self._wanted: Name | None = None
        self._settled: Name | None = None  # the last name that opened or failed
        self._lock, self._wake, self._closed = Lock(), Event(), False
        self._thread: Thread | None = None

    @property
    def loading(self) -> bool:
        return self._wanted not in (None, self._settled)

    def get(self, name: Name | None) -> T | None:
        """What opened last; nothing if no name is given."""
        if name != self._wanted:
            if self._live:
                self._ask(name)
            else:
                self._swap(None if name is None else self._open(name))
                self._wanted = self._settled = name
        return None if name is None else self.current

    def close(self) -> None:
        """A load in progress is waited for briefly; its thread then tidies up by itself."""
        self._closed = True
        self._wake.set()
        if self._thread:
            self._thread.join(2)
        else:
            self._swap(None)

    def _ask(self, name: Name | None) -> None:
        with self._lock:
            self._wanted, self.problem = name, ""
            if self._thread is None and not self._closed:
                self._thread = Thread(target=self._watch, name="backdrop", daemon=True)
                self._thread.start()
        self._wake.set()

    def _watch(self) -> None:
        tried: object = None
        seen: object = None
        problem = ""
        while not self._closed:
            self._wake.clear()
            name = self._wanted
            before, seen = seen, (name, name and stamp(Path(name)))
            # A file that is being saved is left alone until it has stopped changing.
            if seen != tried and (name != self._settled or seen == before):
                tried, problem = seen, self._load(name)
            with self._lock:
                self._settled = name
                if name == self._wanted:
                    self.problem = problem
            self._wake.wait(WATCH_S)
        self._swap(None)

    def _load(self, name: Name | None) -> str:
        try:
            self._swap(None if name is None else self._open(name))
        except UserError as error:
            return str(error)
        except Exception as error:  # the thread must outlive it, to open the next choice
            logging.getLogger(__name__).exception("Could not open %s", name)
            return f"{name and Path(name)} could not be opened ({error}). Choose another."
        return ""

    def _swap(self, opened: T | None) -> None:
        old, self.current = self.current, opened
        if old:
            old.close()
