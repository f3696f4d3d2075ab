"""Where stored files live, and how they are written and rescued."""

import glob
import itertools
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import platformdirs
from filelock import FileLock, Timeout
from pydantic import ValidationError

from app.errors import UserError
from app.storage.windows import patiently

NAME = "downstage"
PATIENCE_S = 20.0  # with another instance that is saving


class NewerFormatError(Exception):
    """A later release wrote the file."""


def config_folder() -> Path:
    return platformdirs.user_config_path(NAME, False)


def data_folder() -> Path:
    return platformdirs.user_data_path(NAME, False)


def state_folder() -> Path:
    return platformdirs.user_state_path(NAME, False)


def make_private(folder: Path) -> Path:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def check_format(found: object, known: int) -> None:
    if not isinstance(found, int | float) or found < 1:
        raise ValueError("its format is not a version number")
    if found > known:
        raise NewerFormatError


@contextmanager
def sole_use(path: Path) -> Iterator[None]:
    """No other instance writes `path` meanwhile, so any draft of it is a crash's, and goes."""
    with ExitStack() as held:
        try:
            lock = make_private(state_folder()) / f"{path.name}.lock"
            held.enter_context(FileLock(lock, PATIENCE_S))
            for draft in drafts_of(path):
                patiently(draft.unlink)
        except Timeout:
            raise UserError(f"Another Downstage is stuck saving {path}. Close it.") from None
        except OSError as error:
            raise UserError(
                f"Cannot change {error.filename}: {error.strerror}. Check the folder's rights."
            ) from error
        yield


def drafts_of(path: Path) -> list[Path]:
    path = path.resolve()
    return list(path.parent.glob(f"{glob.escape(path.name)}*.part"))


def write_atomically(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """A crash leaves the old file or the new one. Only its owner can read it."""
    path = path.resolve()  # a link to a file kept elsewhere stays a link
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(".part", path.name, path.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                write(file)
                file.flush()
                os.fsync(file.fileno())
            patiently(lambda: Path(draft).replace(path))
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot save {path}: {error.strerror}. Check the folder's rights and the free space, "
            "and that no other program has the file open."
        ) from error


def set_aside(path: Path, error: Exception) -> str:
    """Move an unusable file out of the way of the next save, and say so."""
    newer = isinstance(error, NewerFormatError)
    trouble = "comes from a newer Downstage" if newer else f"is damaged ({_cause(error)})"
    places = (path.with_suffix(f".kept-{number}{path.suffix}") for number in itertools.count(1))
    place = next(place for place in places if not place.exists())
    logging.getLogger(__name__).warning("%s %s: %r", path, trouble, error)
    try:
        patiently(lambda: path.rename(place))
    except OSError as failure:
        raise UserError(
            f"{path} {trouble} and cannot be moved ({failure.strerror}). Move it away yourself."
        ) from failure
    return f"{path.name} {trouble}. It has been kept as {place}."


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return ": ".join([*map(str, first["loc"]), first["msg"]])[:160]
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)[:160]
