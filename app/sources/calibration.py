"""A stereo calibration, as OpenCV's FileStorage writes it. docs/methods.md lists its entries."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from app.errors import UserError
from app.settings import LARGEST_SIDE_PX, SMALLEST_SIDE_PX
from gpu_kernels.backend import Array

# OpenCV fixes no names. These are its sample's, its documentation's and the usual short ones.
MATRICES = "M{}", "cameraMatrix{}", "K{}"
DISTORTIONS = "D{}", "distCoeffs{}"
HALVES = {"intrinsics": "extrinsics", "extrinsics": "intrinsics"}  # the sample writes two files
LARGEST_BYTES = 1_000_000
BASELINE_M = 0.02, 0.5  # narrow enough to tell metres from millimetres


@dataclass(frozen=True)
class Calibration:
    """The first camera is the left half of a side-by-side picture, or a recording's color/."""

    path: Path
    matrices: tuple[Array, Array]
    distortions: tuple[Array, Array]
    rotation: Array  # second camera's point = rotation x first camera's point + translation
    translation_m: Array
    size: tuple[int, int] | None  # of one view, if the file says


def read_calibration(path: Path) -> Calibration:
    entries = _entries(path)
    if path.stem in HALVES and (other := path.with_stem(HALVES[path.stem])).is_file():
        entries = _entries(other) | entries

    def numbers(names: tuple[str, ...], counts: tuple[int, ...], camera: int = 0) -> Array:
        names = tuple(name.format(camera) for name in names)
        name = next((name for name in names if name in entries), None)
        if name is None:
            raise UserError(
                f"{path} has no {' or '.join(names)}. Save all that cv2.stereoCalibrate returns."
            )
        if entries[name].size not in counts or not np.isfinite(entries[name]).all():
            raise UserError(f"{path}: {name} must be {' or '.join(map(str, counts))} numbers.")
        return entries[name]

    first, second = (numbers(MATRICES, (9,), n).reshape(3, 3) for n in (1, 2))
    if min(*first.diagonal(), *second.diagonal()) <= 0:
        raise UserError(f"{path} has a focal length that is not above 0. Calibrate again.")
    bends = [numbers(DISTORTIONS, (4, 5, 8, 12, 14), n) for n in (1, 2)]
    turn = numbers(("R",), (3, 9))
    turn = cv2.Rodrigues(turn)[0] if turn.size == 3 else turn.reshape(3, 3)
    if not np.allclose(turn @ turn.T, np.eye(3), atol=0.01):
        raise UserError(f"{path}: R is not a rotation. Save all that cv2.stereoCalibrate returns.")
    step_m, size = _in_metres(numbers(("T",), (3,)), path), _size(entries, path)
    return Calibration(path, (first, second), (bends[0], bends[1]), turn, step_m, size)


def _entries(path: Path) -> dict[str, Array]:
    """Those that hold numbers, flattened."""
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise UserError(f"{path} is too large for a calibration. Leave the remap tables out.")
        text = path.read_text("utf-8-sig", "replace")
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        found = {name: _numbers(storage.getNode(name)) for name in storage.root().keys()}  # noqa: SIM118
    except OSError as error:
        raise UserError(f"Can't read the calibration {path}: {error.strerror}.") from None
    except (cv2.error, SystemError):  # the second wraps the first, out of a constructor
        raise UserError(
            f"{path} is not a calibration. Write one with cv2.FileStorage, as YAML, XML or JSON."
        ) from None
    return {name: np.array(numbers, np.float64) for name, numbers in found.items() if numbers}


def _numbers(node: cv2.FileNode) -> list[float]:
    if node.isMap():
        return _numbers(node.getNode("data"))
    if node.isSeq():
        return [number for index in range(node.size()) for number in _numbers(node.at(index))]
    if node.isString():  # a number in quotes; any other text fails the check of whatever reads it
        try:
            return [float(node.string())]
        except ValueError:
            return [np.nan]
    return [node.real()] if node.isReal() or node.isInt() else []


def _in_metres(translation: Array, path: Path) -> Array:
    length, (least, most) = float(np.linalg.norm(translation)), BASELINE_M
    unit_m = next((unit for unit in (1.0, 1e-3) if least <= unit * length <= most), None)
    if unit_m is None:
        raise UserError(
            f"{path}: T is {length:.3g} long, which is no baseline in metres or millimetres. "
            "Calibrate with the size of the board's squares in one of those."
        )
    if abs(translation[0]) < 0.8 * length:
        raise UserError(f"By {path} the cameras are not side by side. Mount them so.")
    return unit_m * translation


def _size(entries: dict[str, Array], path: Path) -> tuple[int, int] | None:
    names = "image_width", "image_height", "imageSize", "image_size"
    sides = [side for name in names for side in entries.get(name, ())][:2]
    if not sides:
        return None
    if len(sides) < 2 or not all(SMALLEST_SIDE_PX <= side <= LARGEST_SIDE_PX for side in sides):
        raise UserError(f"{path}: give one view's size in pixels, as image_width and image_height.")
    return round(sides[0]), round(sides[1])
