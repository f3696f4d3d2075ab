"""A video file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from app.errors import UserError
from app.settings import LARGEST_SIDE_PX, Settings
from app.sources.source import SIZE_CURE, Source, checked_size
from gpu_kernels.backend import Array
from segmentation.frame import Frame, Lens

CAUTION = {
    "protocol_whitelist": "none",  # or a playlist would fetch what it lists
    "max_pixels": str(4 * LARGEST_SIDE_PX**2),  # opening a file decodes its first picture
}


class Video(Source):
    def __init__(self, spec: str, settings: Settings) -> None:
        self.path = Path(spec).resolve()
        self.name, self.key, self.sound = self.path.name, str(self.path), self.path
        self._reformatter = VideoReformatter()
        first = next(self._decoded(), None)
        if first is None:
            raise UserError(f"{self.path} holds no picture. Choose a video.")
        width, height = round(first.width * self._stretch), first.height
        self._turns = round(first.rotation / 90)
        self._stored_size = checked_size((width, height), self.path)
        self.size = (height, width) if self._turns % 2 else (width, height)

    def frames(self) -> Iterator[Frame]:
        lens, time_s, stamp_s = Lens.usual(*self.size), -1 / self.fps, None
        for picture in self._decoded():
            step_s = picture.time - stamp_s if picture.time and stamp_s is not None else 0
            time_s, stamp_s = time_s + (step_s if step_s > 0 else 1 / self.fps), picture.time
            yield Frame(self._upright(picture), time_s, lens)

    def _upright(self, picture: av.VideoFrame) -> Array:
        width, height = self._stored_size
        rgb = self._reformatter.reformat(picture, width, height, "rgb24").to_ndarray()
        return np.ascontiguousarray(np.rot90(rgb, self._turns))

    def _decoded(self) -> Iterator[av.VideoFrame]:
        try:
            with opened(self.path) as container:
                for stream in container.streams.video[:1]:
                    if not stream.width:
                        raise UserError(f"{self.path} is damaged or far too large. {SIZE_CURE}")
                    checked_size((stream.width, stream.height), self.path)
                    self.fps = float(stream.average_rate or stream.guessed_rate or 30)
                    self.count = stream.frames or None
                    self._stretch = float(stream.sample_aspect_ratio or 1)
                    stream.thread_type = "AUTO"
                    yield from container.decode(stream)
        except (av.FFmpegError, OSError) as error:
            raise UserError(f"{self.path} is damaged or is no video ({error.strerror}).") from None


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    with (
        path.open("rb") as file,
        av.open(file, "r", options=CAUTION, metadata_errors="ignore") as container,
    ):
        yield container
