"""Pictures that explain a matte, for the preview alone."""

from typing import Literal

import cv2
import numpy as np

from gpu_kernels.backend import Array, Backend
from segmentation.frame import Frame
from segmentation.matte import Matte
from segmentation.matting.refiner import Refiner

View = Literal["depth", "zone", "decider", "matte"]

AMBER, BLUE, ORANGE = (255, 184, 0), (64, 132, 255), (255, 122, 26)
NEAREST_M, FARTHEST_M = 0.3, 4.0


def draw(name: View, frame: Frame, matte: Matte, backend: Backend, refiner: Refiner) -> Array:
    if name == "depth":
        return _enlarged(_depth(matte.grid.depth_m), frame, cv2.INTER_NEAREST)
    alpha, decider = backend.download(matte.alpha, refiner.fine.decider)
    alpha = alpha[: frame.size[1], : frame.size[0]]
    if name == "matte":
        return cv2.cvtColor(alpha, cv2.COLOR_GRAY2RGB)
    grey = cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)
    picture = cv2.cvtColor(cv2.addWeighted(grey, 0.45, alpha, 0.2, 0), cv2.COLOR_GRAY2RGB)
    prior = cv2.resize(refiner.zone, decider.shape[::-1])
    in_zone = abs(prior - 0.5) < 0.497
    zone, by_color = (
        _enlarged(quads.view(np.uint8), frame, cv2.INTER_NEAREST)
        for quads in (in_zone, in_zone & (decider > 127))
    )
    if name == "zone":
        return _tinted(picture, zone, AMBER)
    return _tinted(_tinted(picture, zone ^ by_color, BLUE), by_color, ORANGE)


def _depth(depth_m: Array) -> Array:
    """Red is near, blue is far, and black is not measured."""
    far = np.log(depth_m.clip(NEAREST_M, FARTHEST_M) / NEAREST_M) / np.log(FARTHEST_M / NEAREST_M)
    bgr = cv2.applyColorMap((240 - 220 * far).astype(np.uint8), cv2.COLORMAP_TURBO)
    bgr[depth_m == 0] = 0
    rgb: Array = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    return rgb


def _enlarged(plane: Array, frame: Frame, interpolation: int) -> Array:
    return cv2.resize(plane, frame.size, interpolation=interpolation)


def _tinted(picture: Array, where: Array, color: tuple[int, int, int]) -> Array:
    tinted = cv2.transform(picture, np.column_stack([0.6 * np.eye(3), 0.6 * np.array(color)]))
    return cv2.copyTo(tinted, where, picture)
