"""Moving backgrounds, decoded ahead on a thread of their own."""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from queue import Empty, Queue, ShutDown
from threading import Thread

import numpy as np

from app.errors import UserError
from app.stage.files import reading
from app.stage.geometry import Size, middle
from app.stage.still import Still
from gpu_kernels.backend import Array

# Each frame in RGB, and for how many seconds it shows.
Frames = Generator[tuple[Array, float], None, None]

AHEAD = 6  # frames: enough for a 60 fps video behind a 10 fps camera
LARGEST_VIDEO_PIXELS = 8192 * 4320
# Browsers show a GIF's frame for a tenth of a second when it asks for less than this.
SHORTEST_GIF_FRAME_MS = 20


def video_frames(path: Path, size: Size) -> Frames:
    from app.decoding import Developer, Pictures, opened

    with reading(path, "a video", "Save it again as MP4."), opened(path) as container:
        pictures = Pictures(container)
        if pictures.stream.cctx.width * pictures.stream.cctx.height > LARGEST_VIDEO_PIXELS:
            raise UserError(f"{path} is larger than 8K. Save a smaller copy.")
        developer, held, since_s = None, None, 0.0
        for frame, time_s in pictures:
            if held is not None:
                yield held, time_s - since_s
            developer = developer or Developer(frame, pictures.stream)
            width, height = developer.size
            scale = max(size[0] / width, size[1] / height)
            cover = round(width * scale), round(height * scale)
            held, since_s = developer.rgb(frame, cover)[middle(cover, size)], time_s
        if held is None:
            raise ValueError("no frames")
        yield held, 1 / pictures.fps


def picture_frames(path: Path, size: Size) -> Frames:
    """One frame that lasts for ever, unless the picture is animated."""
    from PIL import ImageSequence

    from app.stage import pictures

    with pictures.opened(path) as image:
        if not pictures.is_animated(image):
            yield pictures.filling(image, size), np.inf
            return
        for frame in ImageSequence.Iterator(image):
            rgb, shown_ms = pictures.filling(frame, size), frame.info.get("duration", 0)
            yield rgb, shown_ms / 1000 if shown_ms >= SHORTEST_GIF_FRAME_MS else 0.1


class Loop:
    """Plays frames over and over, from the first, which the caller has decoded already."""

    def __init__(self, first: Still, first_s: float, frames: Callable[[], Frames], live: bool):
        self._shown, self._left_s, self._live = first, first_s, live
        self._ahead: Queue[tuple[Still, float] | UserError] = Queue(AHEAD)
        self._thread = Thread(target=self._decode, args=(frames,), name="video", daemon=True)
        self._thread.start()

    def advance(self, step_s: float) -> Still:
        """Live, a late frame is not waited for: the video slows down instead."""
        self._left_s -= step_s
        while self._left_s < 1e-4:
            try:
                upcoming = self._ahead.get(block=not self._live)
            except (Empty, ShutDown):
                self._left_s = 0.0
                break
            if isinstance(upcoming, UserError):
                self._left_s = np.inf
                raise upcoming
            self._shown, self._left_s = upcoming[0], self._left_s + upcoming[1]
        return self._shown

    def close(self) -> None:
        self._ahead.shutdown(immediate=True)
        self._thread.join()

    def _decode(self, frames: Callable[[], Frames]) -> None:
        skip = 1
        with suppress(ShutDown):
            try:
                while True:
                    with closing(frames()) as once:
                        for rgb, shown_s in islice(once, skip, None):
                            self._ahead.put((Still.of_rgb(rgb), shown_s))
                    skip = 0
            except UserError as error:
                self._ahead.put(error)
