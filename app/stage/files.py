"""The user's files: which kinds there are, when they change, and what to say when one is bad."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.errors import UserError

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif"),
    *(".avif", ".gif", ".bmp", ".tif", ".tiff"),
)
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".ogv")
OFFICE_SUFFIXES = (".pptx", ".ppsx", ".ppt", ".odp")
DECK_SUFFIXES = (".pdf", *OFFICE_SUFFIXES)


@contextmanager
def reading(path: Path, kind: str, cure: str) -> Iterator[None]:
    """Turn whatever goes wrong while `path` is read into a message."""
    try:
        yield
    except UserError:
        raise
    except FileNotFoundError:
        raise UserError(f"{path} does not exist. Put it back, or choose another file.") from None
    except PermissionError:
        raise UserError(f"{path} may not be read. Check its permissions.") from None
    except MemoryError:
        raise UserError(f"There is not enough memory for {path}. Save a smaller copy.") from None
    except Exception as error:  # each decoder has its own kinds, and raises built-in ones too
        empty = os.path.isfile(path) and path.stat().st_size == 0  # noqa: PTH113  It never raises.
        fault = "is empty" if empty else f"is damaged, or is not {kind}"
        raise UserError(f"{path} {fault}. {cure}") from error


def stamp(path: Path) -> object:
    """A value that changes when the file does, or one in the folder."""
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        stats = ((file.name, file.stat()) for file in files)
        return [(name, stat.st_mtime_ns, stat.st_size, stat.st_mode) for name, stat in stats]
    except (OSError, ValueError):
        return None


def locked(path: Path) -> UserError:
    return UserError(f"{path} is protected by a password. Save a copy without one.")
