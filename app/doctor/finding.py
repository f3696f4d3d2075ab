"""What a check reports."""

from dataclasses import dataclass
from typing import Literal

# A note is about something that Downstage works without.
Level = Literal["ok", "note", "fault"]


@dataclass(frozen=True)
class Finding:
    level: Level
    text: str
    cure: str = ""
