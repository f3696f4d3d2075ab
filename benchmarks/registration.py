"""Alpha error when depth comes raw, as from a live camera: python -m benchmarks.registration SCENES

Each scene's aligned depth is moved back to where a D435's or a D455's left imager would have seen
it. The D455's colour lens is bent as well, and the last row shows what ignoring that would cost.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import cv2
import numpy as np

from app.evaluation.trial import Labelled, Runner
from app.networks import fetch_networks
from app.settings import Settings
from gpu_kernels.cpu import HOST
from segmentation.frame import DepthCamera, Frame, Lens

SIZE, STRAIGHT = (848, 480), tuple(np.eye(3).flat)
LENS = Lens(425, 425, 423.5, 239.5)
D435 = DepthCamera(LENS, STRAIGHT, (0.015, 0, 0))
D455 = DepthCamera(LENS, STRAIGHT, (-0.059, 0, 0), 0.095, (-0.056, 0.066, 0, 0, -0.021))


def as_raw(frame: Frame, camera: DepthCamera) -> Frame:
    rows, columns = np.nonzero(frame.depth[::2, ::2])
    z, lens = frame.depth[2 * rows, 2 * columns], frame.lens
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    pixels = 2 * np.float32(np.column_stack([columns, rows]))[:, None]
    right, down = cv2.undistortPoints(pixels, matrix, np.array(camera.color_distortion))[:, 0].T
    right = right - camera.translation_m[0] / (z * frame.depth_unit_m)
    x, y = np.rint([LENS.cx + LENS.fx * right, LENS.cy + LENS.fy * down]).astype(int)
    raw, seen = (
        np.full(SIZE[::-1], 65535, np.uint16),
        (x >= 0) & (x < SIZE[0]) & (y >= 0) & (y < SIZE[1]),
    )
    np.minimum.at(raw, (y[seen], x[seen]), z[seen])
    return replace(
        frame, depth=np.where(raw == 65535, 0, raw).astype(np.uint16), depth_camera=camera
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    networks, errors = fetch_networks(None), {}
    for folder in parser.parse_args().scenes:
        runners = {}
        for number, frame, truth in Labelled(folder).with_truth():
            bent = as_raw(frame, D455)
            unbent = replace(D455, color_distortion=D435.color_distortion)
            takes = {"aligned": frame, "D435": as_raw(frame, D435), "D455": bent}
            takes["D455, taken as straight"] = replace(bent, depth_camera=unbent)
            for name, take in takes.items():
                runner = runners.setdefault(name, Runner(Settings(), HOST, networks, []))
                runner.take(number, take, truth)
        for name, runner in runners.items():
            errors.setdefault(name, []).append(runner.trial.score.measures()["error"])
    for name, figures in errors.items():
        print(f"{name:26}{geometric_mean(figures):6.2f}")


if __name__ == "__main__":
    main()
