"""No effect: a matte in which the camera's whole picture counts as the speaker."""

from dataclasses import replace

import cv2
import numpy as np

from app.stage.never_show import Areas, NeverShow
from gpu_kernels.backend import Backend
from gpu_kernels.planes import Converter
from segmentation.frame import Frame
from segmentation.matte import Matte


class NoEffect:
    def __init__(self, backend: Backend) -> None:
        self._backend, self._never_show = backend, NeverShow(backend)
        self._shape: tuple[int, ...] = ()

    def whole(self, frame: Frame, matte: Matte, areas: Areas) -> Matte:
        """The frame is converted again, as the matte has the room taken out along the outline."""
        rows, columns = shape = matte.alpha.shape
        if shape != self._shape:
            self._shape, self._converter = shape, Converter(self._backend, shape)
            self._opaque = self._backend.keep(np.full(shape, 255, np.uint8))
        growth = 0, rows - frame.size[1], 0, columns - frame.size[0]
        even = cv2.copyMakeBorder(frame.color, *growth, cv2.BORDER_REPLICATE)
        planes, everywhere = self._converter.convert(even, "room"), np.ones_like(matte.speaker)
        whole = replace(matte, foreground=planes, alpha=self._opaque, speaker=everywhere)
        return self._never_show.without(whole, areas)
