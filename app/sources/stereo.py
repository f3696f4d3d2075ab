"""A stereo pair: the two halves of a webcam or a video, or a recording's two views, rectified."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from app.errors import UserError
from app.sources.calibration import Calibration, read_calibration
from app.sources.source import Source, checked_size
from segmentation.frame import Frame, Lens

OFF_CENTRE = 0.15  # of a side: no lens's axis is further from the middle of its picture


def as_stereo(source: Source, calibration: Path) -> Source:
    """A recording with a baseline, as `record` writes it, is rectified already."""
    try:
        first = None if source.live else next(source.frames(), None)
        if first and first.right is not None and first.baseline_m:
            return source
        return Stereo(source, read_calibration(calibration), first is None or first.right is None)
    except BaseException:
        source.close()
        raise


class Stereo(Source):
    def __init__(self, source: Source, calibration: Calibration, side_by_side: bool) -> None:
        self._source, (width, height) = source, source.size
        self.name, self.key, self.notice = source.name, f"stereo:{source.key}", source.notice
        self.fps, self.count, self.live = source.fps, source.count, source.live
        self.sound = source.sound
        self.size = checked_size((width // 2 if side_by_side else width, height), source.name)

        matrices, bends = self._fitted(calibration), calibration.distortions
        cameras = matrices[0], bends[0], matrices[1], bends[1]
        pose = calibration.rotation, calibration.translation_m.reshape(3, 1)
        # alpha=0 zooms in until no pixel is empty.
        *turns, first, second = cv2.stereoRectify(*cameras, self.size, *pose, alpha=0)[:4]
        self._maps = [
            cv2.initUndistortRectifyMap(matrix, bend, turn, first, self.size, cv2.CV_16SC2)
            for matrix, bend, turn in zip(matrices, bends, turns, strict=True)
        ]
        self._lens = Lens(*first[(0, 1, 0, 1), (0, 1, 2, 2)].tolist())
        self._baseline_m = float(-second[0, 3] / second[0, 0])  # below 0: the right view is first

    def frames(self) -> Iterator[Frame]:
        return map(self.developed, self.raw_frames())

    def raw_frames(self) -> Iterator[Frame]:
        for frame in self._source.frames():
            if frame.size[0] > self.size[0] or frame.right is not None:  # else one has been deleted
                yield frame
        self.notice = self._source.notice

    def developed(self, raw: Frame) -> Frame:
        width = self.size[0]
        halves = [raw.color[:, :width], raw.color[:, -width:]]
        views = halves if raw.size[0] > width or raw.right is None else [raw.color, raw.right]
        left, right = [
            cv2.remap(view, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for view, maps in zip(views, self._maps, strict=True)
        ][:: 1 if self._baseline_m > 0 else -1]
        return Frame(left, raw.time_s, self._lens, right=right, baseline_m=abs(self._baseline_m))

    def close(self) -> None:
        self._source.close()

    def _fitted(self, calibration: Calibration) -> list[cv2.typing.MatLike]:
        """The camera matrices at this size. Another shape is another crop of the sensor."""
        across, down = np.divide(self.size, calibration.size or self.size)
        zoom = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        matrices = [zoom @ matrix for matrix in calibration.matrices]
        off_centre = np.abs(matrices[0][:2, 2] / self.size - 0.5).max()
        if abs(across / down - 1) > 0.02 or off_centre > OFF_CENTRE:
            raise UserError(
                f"{calibration.path} does not fit {self.name}, whose views are "
                f"{self.size[0]}x{self.size[1]} each. Give its size as image_width and "
                "image_height, or leave --calibration out if this is no stereo camera."
            )
        return matrices
