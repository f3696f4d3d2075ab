"""An MP4's chapters, kept up to date in room that its header has set aside for them.

FFmpeg writes a fragmented file's chapters only at its start, when none is known yet.
"""

import struct
from pathlib import Path

MOST_CHAPTERS, LONGEST_TITLE = 255, 40  # the Nero list counts them in one byte
ROOM = " " * (64 + MOST_CHAPTERS * (9 + LONGEST_TITLE))  # given as the file's comment
TICKS_A_SECOND = 10_000_000


class Chapters:
    def __init__(self, path: Path) -> None:
        """The file holds its header alone, which ends with the user data."""
        self._file, self._entries = path.open("r+b", buffering=0), list[bytes]()
        header = self._file.read()
        self._start = header.rindex(b"udta") + 4
        self._size = int.from_bytes(header[self._start - 8 : self._start - 4]) - 8
        self._write()

    def add(self, time_s: float, title: str) -> None:
        if len(self._entries) < MOST_CHAPTERS:
            text = title.encode()[:LONGEST_TITLE].decode(errors="ignore").encode()
            self._entries.append(
                struct.pack(">QB", round(time_s * TICKS_A_SECOND), len(text)) + text
            )
            self._write()

    def close(self) -> None:
        self._file.close()

    def _write(self) -> None:
        version = 1
        head = struct.pack(">B7xB", version, len(self._entries))
        chapters = _box(b"chpl", head + b"".join(self._entries))
        self._file.seek(self._start)
        self._file.write(chapters + _box(b"free", bytes(self._size - len(chapters) - 8)))


def _box(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", 8 + len(content)) + kind + content
