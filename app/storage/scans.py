"""Room scans: a few frames of the empty room, one file a camera."""

import hashlib
import io
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from app.errors import UserError
from app.storage.files import (
    check_format,
    data_folder,
    drafts_of,
    make_private,
    set_aside,
    sole_use,
    write_atomically,
)
from app.storage.windows import patiently
from segmentation.frame import DepthCamera, Frame, Lens

FORMAT = 1
PICTURES = "color", "depth", "right"
_DEPTH_CAMERA: TypeAdapter[DepthCamera | None] = TypeAdapter(DepthCamera | None)


def scan_path(key: str) -> Path:
    return data_folder() / "rooms" / f"{hashlib.sha256(os.fsencode(key)).hexdigest()[:16]}.npz"


def save_scan(key: str, frames: list[Frame]) -> None:
    arrays: dict[str, Any] = {
        f"{name}_{index}": getattr(frame, name)
        for index, frame in enumerate(frames)
        for name in PICTURES
        if getattr(frame, name) is not None
    }
    about = json.dumps({"format": FORMAT, "frames": [_describe(frame) for frame in frames]})
    with sole_use(path := scan_path(key)):
        write_atomically(path, lambda file: np.savez(file, about=about, **arrays))
    make_private(path.parent)


def load_scan(key: str) -> list[Frame]:
    """No frames if the camera has no scan. UserError if it had one that cannot be used."""
    path = scan_path(key)
    if drafts_of(path):  # they hold pictures of the room
        with suppress(UserError), sole_use(path):
            pass
    try:
        return _frames(path, patiently(path.read_bytes))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check its rights.") from error
    except MemoryError:
        raise UserError(
            "There is not enough memory for the room scan. Close other programs and start again."
        ) from None


def delete_scan(key: str) -> None:
    """With its drafts and the copies that were set aside: no picture of the room is left."""
    with sole_use(path := scan_path(key)):
        try:
            for file in path.parent.glob(f"{path.stem}.*"):
                patiently(file.unlink)
        except OSError as error:
            raise UserError(
                f"Cannot delete {error.filename}: {error.strerror}. Check its rights, and that no "
                "other program has it open."
            ) from error


def _frames(path: Path, content: bytes) -> list[Frame]:
    try:
        with np.load(io.BytesIO(content)) as stored:
            about = json.loads(str(stored["about"]))
            check_format(about["format"], FORMAT)
            return [_frame(stored, index, facts) for index, facts in enumerate(about["frames"])]
    except MemoryError:  # no fault of the file's
        raise
    except Exception as error:  # the zip, NumPy and JSON readers each raise several kinds
        raise UserError(f"The room scan {set_aside(path, error)} Scan the room again.") from error


def _describe(frame: Frame) -> dict[str, Any]:
    return {
        "time_s": float(frame.time_s),
        "lens": {name: float(value) for name, value in vars(frame.lens).items()},
        "depth_unit_m": float(frame.depth_unit_m),
        "depth_camera": _DEPTH_CAMERA.dump_python(frame.depth_camera, mode="json"),
        "baseline_m": float(frame.baseline_m),
    }


def _frame(stored: Any, index: int, facts: dict[str, Any]) -> Frame:
    return Frame(
        stored[f"color_{index}"],
        facts["time_s"],
        Lens(**facts["lens"]),
        stored.get(f"depth_{index}"),
        facts["depth_unit_m"],
        _DEPTH_CAMERA.validate_python(facts["depth_camera"]),
        stored.get(f"right_{index}"),
        facts["baseline_m"],
    )
