"""Room scans: a few frames of the empty room, one file a camera."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from app.errors import UserError
from app.storage.files import check_format, data_folder, make_private, set_aside, write_atomically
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
    write_atomically(scan_path(key), lambda file: np.savez(file, about=about, **arrays))
    make_private(scan_path(key).parent)


def load_scan(key: str) -> list[Frame]:
    """No frames if the camera has no scan. UserError if it had one that cannot be used."""
    path = scan_path(key)
    if not path.exists():
        return []
    try:
        with path.open("rb") as file, np.load(file) as stored:
            about = json.loads(str(stored["about"]))
            check_format(about["format"], FORMAT)
            return [_frame(stored, index, facts) for index, facts in enumerate(about["frames"])]
    except Exception as error:  # the zip, NumPy and JSON readers each raise several kinds
        raise UserError(f"The room scan {set_aside(path, error)} Scan the room again.") from error


def delete_scan(key: str) -> None:
    try:
        scan_path(key).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot delete {scan_path(key)}: {error.strerror}.") from error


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
