"""Named looks."""

from typing import Any

from app.errors import UserError
from app.settings import Settings
from app.storage.document import Document

# A preset leaves the camera, the cut-out and the deck alone, so it is safe in mid-talk.
LOOK = {
    "background",
    "layout",
    "speaker_x",
    "speaker_y",
    "speaker_scale",
    "custom_style",
    "opacity",
    "mirror",
    "auto_frame",
    "match_light",
    "pointer",
    "gestures",
}


class Presets:
    def __init__(self) -> None:
        self.document = Document("presets", dict[str, Settings], {})

    def looks(self) -> dict[str, dict[str, Any]]:
        """By name, the changes that put each preset on."""
        return {name: p.model_dump(include=LOOK) for name, p in self.document.load().items()}

    def look(self, name: str) -> dict[str, Any]:
        presets = self.looks()
        if name not in presets:
            cure = f"Choose from: {', '.join(presets)}" if presets else "Save one in the window"
            raise UserError(self.document.problem or f"There is no preset called {name}. {cure}.")
        return presets[name]

    def save(self, name: str, settings: Settings) -> Settings | None:
        """Returns the preset that it replaces."""
        preset = Settings(**settings.model_dump(include=LOOK))
        return self.document.update(lambda presets: presets | {name: preset}).get(name)

    def delete(self, name: str) -> Settings | None:
        before = self.document.update(lambda all_: {n: p for n, p in all_.items() if n != name})
        return before.get(name)
