"""What the stage delivers."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpu_kernels.backend import Array

PLAIN_LUMA = 48


@dataclass(frozen=True)
class Picture:
    """A finished frame on the host, of even size."""

    i420: Array  # uint8, 1.5 x rows by columns; BT.601, limited range

    @classmethod
    def plain(cls, size: tuple[int, int]) -> "Picture":
        """Dark grey."""
        i420 = np.full((size[1] * 3 // 2, size[0]), 128, np.uint8)
        i420[: size[1]] = PLAIN_LUMA
        return cls(i420)

    @property
    def size(self) -> tuple[int, int]:
        return self.i420.shape[1], self.i420.shape[0] * 2 // 3

    def rgb(self) -> Array:
        return cv2.cvtColor(self.i420, cv2.COLOR_YUV2RGB_I420)
