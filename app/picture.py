"""What the stage delivers."""

from dataclasses import dataclass

import cv2

from gpu_kernels.backend import Array


@dataclass(frozen=True)
class Picture:
    """A finished frame on the host, of even size."""

    i420: Array  # uint8, 1.5 x rows by columns; BT.601, limited range

    @property
    def size(self) -> tuple[int, int]:
        return self.i420.shape[1], self.i420.shape[0] * 2 // 3

    def rgb(self) -> Array:
        return cv2.cvtColor(self.i420, cv2.COLOR_YUV2RGB_I420)
