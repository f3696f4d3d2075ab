"""On Windows, OpenCV's own functions can't open a path with accents."""

from pathlib import Path

import cv2
import numpy as np


def read_picture(path, flags=cv2.IMREAD_COLOR):
    return cv2.imdecode(np.fromfile(path, np.uint8), flags)


def write_picture(path, pixels):
    cv2.imencode(Path(path).suffix, pixels)[1].tofile(path)
