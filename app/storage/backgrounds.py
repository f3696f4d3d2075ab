"""The user's own backgrounds. The files stay where they are."""

from pathlib import Path

from app.storage.document import Document


class OwnBackgrounds:
    def __init__(self) -> None:
        self.document = Document("backgrounds", list[Path], [])

    def paths(self) -> list[Path]:
        return self.document.load()

    def add(self, path: Path) -> None:
        self.document.update(lambda paths: list(dict.fromkeys([*paths, path])))

    def remove(self, path: Path) -> None:
        self.document.update(lambda paths: [other for other in paths if other != path])
