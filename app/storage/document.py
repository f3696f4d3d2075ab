"""One JSON file with a format version."""

import json
from collections.abc import Callable

from pydantic import TypeAdapter

from app.errors import UserError
from app.storage.files import (
    NewerFormatError,
    check_format,
    config_folder,
    set_aside,
    sole_use,
    write_atomically,
)
from app.storage.windows import patiently

FORMAT = 1


class Document[T]:
    """NAME.json holds `{"format": 1, NAME: content}`."""

    def __init__(self, name: str, kind: type[T], empty: T) -> None:
        self.path = config_folder() / f"{name}.json"
        self.problem = ""  # why the file was not used
        self._name, self._adapter, self._empty = name, TypeAdapter(kind), empty

    def load(self) -> T:
        try:
            return self._read()
        except UserError as error:
            self.problem = str(error)
            return self._empty

    def update(self, edit: Callable[[T], T]) -> T:
        """Edit what is on disk now, which another instance may have changed, and return that."""
        with sole_use(self.path):
            before = self._read()
            content = self._adapter.dump_python(edit(before), mode="json", exclude_unset=True)
            text = json.dumps({"format": FORMAT, self._name: content}, indent=2) + "\n"
            write_atomically(self.path, lambda file: file.write(text.encode()))
        return before

    def _read(self) -> T:
        try:
            stored = json.loads(patiently(self.path.read_bytes))
            check_format(stored["format"], FORMAT)
            return self._adapter.validate_python(stored[self._name])
        except FileNotFoundError:
            pass
        except OSError as error:
            raise UserError(
                f"Cannot read {self.path}: {error.strerror}. Check its rights."
            ) from error
        except (ValueError, KeyError, TypeError, RecursionError, NewerFormatError) as error:
            self.problem = set_aside(self.path, error)
        return self._empty
