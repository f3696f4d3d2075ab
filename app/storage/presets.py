"""Named looks."""

from typing import Any

from app.errors import UserError
from app.settings import NO_EFFECT, Settings
from app.storage.document import Document

# A preset leaves the source, the cut-out, the never-show areas and the deck alone, so it is safe
# in mid-talk.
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
# A preset that was saved without these leaves them as they are.
EXTRAS = {
    *("blur", "face_light", "name", "title", "logo"),
    *("away_text", "away_picture", "away_after_s", "rotate", "flip", "crop_bars"),
}


class Presets:
    def __init__(self) -> None:
        self.document = Document("presets", dict[str, Settings], {})

    def looks(self) -> dict[str, dict[str, Any]]:
        """By name, the changes that put each preset on."""
        return {name: _look(p) for name, p in self.document.load().items()}

    def look(self, name: str) -> dict[str, Any]:
        presets = self.looks()
        if name not in presets:
            cure = f"Choose from: {', '.join(presets)}" if presets else "Save one in the window"
            raise UserError(self.document.problem or f"There is no preset called {name}. {cure}.")
        return presets[name]

    def save(self, name: str, settings: Settings) -> Settings | None:
        """Returns the preset that it replaces."""
        preset = Settings(**_private(settings.model_dump(include=LOOK | EXTRAS)))
        return self.document.update(lambda presets: presets | {name: preset}).get(name)

    def delete(self, name: str) -> Settings | None:
        before = self.document.update(lambda all_: {n: p for n, p in all_.items() if n != name})
        return before.get(name)


def _look(preset: Settings) -> dict[str, Any]:
    return _private(preset.model_dump(include=LOOK | (EXTRAS & preset.model_fields_set)))


def _private(look: dict[str, Any]) -> dict[str, Any]:
    """Only a choice by hand shows the room."""
    return look | {"background": "blur", "blur": 1.0} if look["background"] == NO_EFFECT else look
