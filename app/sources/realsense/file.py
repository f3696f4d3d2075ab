"""A .bag or .db3 that the SDK recorded."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from app.errors import UserError
from app.settings import Settings
from app.sources.realsense.sdk import context_without_cameras, sdk
from app.sources.realsense.streams import POLL_MS, Streams
from app.sources.source import camera_mode
from segmentation.frame import Frame


class RealSenseFile(Streams):
    def __init__(self, spec: str, settings: Settings) -> None:
        path = self._path = Path(spec).resolve()
        self.name, self.key = path.name, str(path)
        self._pipeline: Any = None
        if not path.is_file():
            raise UserError(f"There is no file called {spec}.")
        try:
            device = context_without_cameras().load_device(os.fsencode(path))
            self._choose(device, *camera_mode(settings))
        except RuntimeError as error:
            raise self._unreadable(error) from None

    def frames(self) -> Iterator[Frame]:
        try:
            yield from self._frames(self._framesets())
        except RuntimeError as error:
            raise self._unreadable(error) from None

    def close(self) -> None:
        pipeline, self._pipeline = self._pipeline, None
        if pipeline:
            pipeline.stop()

    def _framesets(self) -> Iterator[Any]:
        self.close()
        pipeline, config = sdk().pipeline(context_without_cameras()), sdk().config()
        config.enable_device_from_file(os.fsencode(self._path), repeat_playback=False)
        for mode in [self._color, self._depth[1]] if self._depth else [self._color]:
            config.enable_stream(mode.stream_type(), mode.format(), mode.fps())
        playback = config.resolve(sdk().pipeline_wrapper(pipeline)).get_device().as_playback()
        playback.set_real_time(False)  # before the start, or the first frames may be dropped
        pipeline.start(config)
        self._pipeline = pipeline
        while True:
            ended = playback.current_status() == sdk().playback_status.stopped
            arrived, frameset = pipeline.try_wait_for_frames(POLL_MS)
            if arrived:
                yield frameset
            elif ended:
                return

    def _unreadable(self, error: RuntimeError) -> UserError:
        reason = " ".join(str(error).split())
        return UserError(f"{self._path} is damaged or is no RealSense recording ({reason}).")
