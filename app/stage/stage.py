"""Matte -> Picture."""

import cv2
import numpy as np

from app.picture import Picture
from app.settings import Settings
from gpu_kernels.backend import Backend
from segmentation.frame import Frame
from segmentation.matte import Matte


class Stage:
    """Composes at one size. `live` loads backdrops in the background instead of waiting."""

    def __init__(self, backend: Backend, size: tuple[int, int], live: bool) -> None:
        self.size = size[0] + size[0] % 2, size[1] + size[1] % 2
        self.problem = ""  # why the backdrop asked for is not the one shown
        self.page_turn = 0  # +1 on the frame that a gesture asks for the next page

    def compose(self, frame: Frame, matte: Matte, settings: Settings) -> Picture:
        """The picture's memory stays untouched for the next three calls."""
        alpha = cv2.resize(matte.alpha, self.size)[..., None] / np.float32(255)
        rgb = alpha * cv2.resize(frame.color, self.size) + (1 - alpha) * 60
        return Picture(cv2.cvtColor(rgb.astype(np.uint8), cv2.COLOR_RGB2YUV_I420))

    def backdrop(self, settings: Settings) -> Picture:
        """The backdrop alone, with nothing of the camera in it. Any thread may call it."""
        rgb = np.full((self.size[1], self.size[0], 3), 60, np.uint8)
        return Picture(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420))

    def close(self) -> None:
        pass
