"""With nobody there and nothing changing, a call needs only a few of the camera's frames."""

from math import inf
from typing import TYPE_CHECKING
from zlib import crc32

from app.picture import Picture

if TYPE_CHECKING:
    from segmentation.person.detector import Detection

BEGINS_AFTER_S = 3.0
STEP_S = 0.15  # less than the output holds a picture for
ROWS = 8  # one row of the picture in so many tells whether it has changed


class Lull:
    def __init__(self) -> None:
        self.until_s = -inf  # frames that arrive sooner are not needed
        self._quiet_since_s = inf
        self._checksum = 0
        self._detection: Detection | None = None

    def note(self, arrived_s: float, detection: Detection | None, empty: Picture | None) -> None:
        """`empty` is the frame's picture, if nobody is in it."""
        checksum = crc32(empty.i420[::ROWS].tobytes()) if empty else 0
        if not empty or checksum != self._checksum:
            self._quiet_since_s = arrived_s
        is_room_still = detection is not None and detection is self._detection
        is_lull = is_room_still and arrived_s - self._quiet_since_s > BEGINS_AFTER_S
        self.until_s = arrived_s + STEP_S if is_lull else -inf
        self._checksum, self._detection = checksum, detection
