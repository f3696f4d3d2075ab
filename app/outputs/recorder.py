"""Writes a recording folder that is whole at every instant."""

from collections.abc import Iterable
from pathlib import Path

import cv2

from app.errors import UserError
from app.outputs.files import WAITING, encoders
from app.sources.recording import CameraFile
from app.storage.files import write_atomically
from app.storage.windows import check_name
from gpu_kernels.backend import Array
from segmentation.frame import Frame

# Colour at full resolution, because the outline is judged by it.
JPEG = [
    *(cv2.IMWRITE_JPEG_QUALITY, 95),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
]


def save_recording(frames: Iterable[Frame], fps: float, folder: Path) -> None:
    """Depth must be aligned. Frames that the camera dropped leave gaps in the numbers."""
    check_name(folder)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder. Record into a new one.")
    number, start_s = -1, None
    with encoders(WAITING) as submit:
        for frame in frames:
            if start_s is None:
                start_s = frame.time_s
                _save(folder / "camera.json", _camera(frame, fps).encode())
            number = max(number + 1, round((frame.time_s - start_s) * fps))
            submit(_save_frame, frame, folder, f"{number:06}")


def _camera(frame: Frame, fps: float) -> str:
    camera = CameraFile(
        fps=fps,
        depth_units=frame.depth_unit_m,
        baseline=frame.baseline_m or None,
        **vars(frame.lens),
    )
    return camera.model_dump_json(indent=2, exclude_none=True) + "\n"


def _save_frame(frame: Frame, folder: Path, stem: str) -> None:
    """A frame exists once its colour does, so that comes last."""
    if frame.depth is not None:
        _save(folder / "depth" / f"{stem}.png", cv2.imencode(".png", frame.depth)[1].tobytes())
    if frame.right is not None:
        _save(folder / "right" / f"{stem}.jpg", _jpeg(frame.right))
    _save(folder / "color" / f"{stem}.jpg", _jpeg(frame.color))


def _jpeg(rgb: Array) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), JPEG)[1].tobytes()


def _save(path: Path, content: bytes) -> None:
    write_atomically(path, lambda file: file.write(content))
