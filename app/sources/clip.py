"""A stretch of a source, for the commands that read one to an end."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from math import ceil

from app.errors import UserError
from app.sources.source import Source
from segmentation.frame import Frame

ENDLESS_S = 5.0  # taken from a source that has no end, if no length is given
FRAMES_AHEAD = 3


class Clip:
    def __init__(self, source: Source, seconds: float | None) -> None:
        endless = source.live or source.key == "demo"
        self._source, self._seconds = source, seconds or (ENDLESS_S if endless else None)
        limit = ceil(self._seconds * source.fps) if self._seconds else None
        self.count = min(filter(None, (source.count, limit)), default=None)  # roughly

    def frames(self, raw: bool = False) -> Iterator[Frame]:
        start_s = None
        for frame in self._source.raw_frames() if raw else self._source.frames():
            start_s = frame.time_s if start_s is None else start_s
            if self._seconds and frame.time_s - start_s > max(self._seconds - 1e-4, 0):
                return
            yield frame
        if start_s is None:
            raise UserError(f"{self._source.name} has no frames.")

    def frames_read_ahead(self) -> Generator[Frame, None, None]:
        """Decodes on a thread of its own. Close it before the source."""
        frames = self.frames()
        with ThreadPoolExecutor(1, "decode") as decoder:
            coming = deque(decoder.submit(next, frames, None) for _ in range(FRAMES_AHEAD))
            while frame := coming.popleft().result():
                coming.append(decoder.submit(next, frames, None))
                yield frame
