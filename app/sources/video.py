"""A video file."""

from collections.abc import Iterator
from pathlib import Path

import av

from app.decoding import Developer, Pictures, opened
from app.errors import UserError
from app.settings import Settings
from app.sources.source import SIZE_CURE, Source, checked_size
from segmentation.frame import Frame, Lens


class Video(Source):
    def __init__(self, spec: str, settings: Settings) -> None:
        self.path = Path(spec).resolve()
        self.name, self.key, self.sound = self.path.name, str(self.path), self.path
        if next(self.frames(), None) is None:
            raise UserError(f"{self.path} is damaged or is no video: it holds no picture.")

    def frames(self) -> Iterator[Frame]:
        try:
            with opened(self.path) as container:
                if container.streams.video:
                    yield from self._frames(Pictures(container))
        except (av.FFmpegError, OSError) as error:
            raise UserError(f"{self.path} is damaged or is no video ({error.strerror}).") from None

    def _frames(self, pictures: Pictures) -> Iterator[Frame]:
        stream, developer = pictures.stream, None
        if not stream.cctx.width:
            raise UserError(f"{self.path} is damaged or far too large. {SIZE_CURE}")
        checked_size((stream.cctx.width, stream.cctx.height), self.path)
        self.fps, self.count, stream.cctx.thread_type = pictures.fps, stream.frames or None, "AUTO"
        for picture, time_s in pictures:
            if developer is None:
                developer = Developer(picture, stream)
                self.size = checked_size(developer.size, self.path)
            yield Frame(developer.rgb(picture, self.size), time_s, Lens.usual(*self.size))
        if pictures.damaged:
            self.notice = f"{self.path} is damaged or cut short. All that can be read is used."
