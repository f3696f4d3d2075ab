"""Takes one frame through segmenter and stage. The window, run, render and bench all call this."""

import cv2

from app.picture import Picture
from app.settings import Settings
from app.stage.stage import Stage
from gpu_kernels.backend import Backend
from segmentation.frame import Frame
from segmentation.matte import Matte
from segmentation.segmenter import Segmenter
from segmentation.stopwatch import Stopwatch


class Processor:
    def __init__(self, backend: Backend, size: tuple[int, int], live: bool) -> None:
        cv2.setNumThreads(1)  # its pool spins between frames, on cores that the call needs
        self.backend, self.stopwatch = backend, Stopwatch()
        self.segmenter = Segmenter(backend, self.stopwatch)
        self.stage = Stage(backend, size, live)

    def process(self, frame: Frame, settings: Settings) -> tuple[Picture, Matte]:
        self.stopwatch.start()
        matte = self.segmenter.segment(frame, settings.tuning)
        picture = self.stage.compose(frame, matte, settings)
        self.stopwatch.lap("compose")
        return picture, matte

    def forget(self) -> None:
        """Start afresh, as for another camera. The stage keeps its backdrop."""
        self.segmenter = Segmenter(self.backend, self.stopwatch)
        self.stage.forget()

    def move_to(self, backend: Backend) -> None:
        """Start afresh on another back end, without a call into the old one."""
        self.stage.move_to(backend)
        self.backend = backend
        self.forget()

    def close(self) -> None:
        self.stage.close()
