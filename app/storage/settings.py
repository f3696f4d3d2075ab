"""The window's remembered settings."""

from typing import Any

from app.settings import NO_EFFECT, Settings
from app.storage.document import Document

# Nobody expects to be invisible, or to show their screen, because of yesterday's call.
FORGOTTEN = {"hidden", "away", "blank", "step", "share", "region"}
OF_THE_DECK = {"page", "notes"}


class SettingsStore:
    """`overrides` hold for this run: one is saved only once the user has changed it."""

    def __init__(self, overrides: dict[str, Any]) -> None:
        self.document = Document("settings", Settings, Settings())
        first_page = {"page": 1} if "slides" in overrides else {}
        stored = self.document.load().model_dump(exclude_unset=True, exclude=FORGOTTEN)
        if stored.get("background") == NO_EFFECT:
            del stored["background"]
        self.settings = Settings(**stored).changed(**first_page | overrides)
        self._overridden = set(overrides)

    def save(self, settings: Settings) -> None:
        """Store what has changed since the last save."""
        changes = {name: value for name, value in settings if value != getattr(self.settings, name)}
        self._overridden -= changes.keys()
        left_out = FORGOTTEN | (OF_THE_DECK if "slides" in self._overridden else set())
        if settings.background == NO_EFFECT:  # the next start has the last one that hid the room
            left_out |= {"background"}
        if "slides" in changes:
            changes |= settings.model_dump(include=OF_THE_DECK)
        elif "notes" in changes and "slides" not in self._overridden:
            changes["slides"] = settings.slides  # another instance may have saved another deck
        if kept := {name: value for name, value in changes.items() if name not in left_out}:
            self.document.update(lambda stored: _merged(stored, kept))
        self.settings = settings


def _merged(stored: Settings, changes: dict[str, Any]) -> Settings:
    """Defaults stay out of the file, so that a later release can improve them."""
    chosen = stored.model_dump(exclude_unset=True) | changes
    if chosen.get("notes") == "auto":
        del chosen["notes"]
    return Settings(**chosen)
