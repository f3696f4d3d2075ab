"""A recording folder: camera.json and numbered pictures. docs/cameras.md describes it."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from app.errors import UserError
from app.settings import Settings
from app.sources.source import SIZE_CURE, Source, checked_size
from app.storage.files import NewerFormatError, check_format
from gpu_kernels.backend import Array
from segmentation.frame import Frame, Lens

FORMAT = 1
PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png"}
MOST_DIGITS = 8  # a longer number is a time stamp, and would make the gaps between frames vast

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # it is refused anyway


class CameraFile(BaseModel):
    """camera.json. Other entries are ignored."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: PositiveInt = FORMAT
    fps: float = Field(ge=0.1, le=1000)
    depth_units: float = Field(0.001, gt=0, le=0.1)
    fx: PositiveFloat | None = None
    fy: PositiveFloat | None = None
    cx: float | None = None
    cy: float | None = None
    baseline: PositiveFloat | None = None


class Recording(Source):
    def __init__(self, spec: str, settings: Settings) -> None:
        folder = Path(spec)
        self.name, self.key = folder.resolve().name, str(folder.resolve())
        self._camera = _read_camera(folder / "camera.json")
        self._color, self._depth, self._right = (
            numbered(folder / stream) for stream in ("color", "depth", "right")
        )
        if not self._color:
            raise UserError(f"{folder / 'color'} has no frames: 000000.jpg, 000001.jpg and so on.")
        if max(self._color) >= 10**MOST_DIGITS:
            raise UserError(f"Number the frames in {folder} from 000000, not by their time.")
        if self._right and self._camera.baseline is None and not settings.calibration:
            raise UserError(
                f"{folder} has right/, so its camera.json needs a baseline in metres. "
                "If its views are not rectified, give --calibration."
            )
        self.size = _size_of(self._color[min(self._color)])
        self.fps, self.count = self._camera.fps, len(self._color)
        usual = vars(Lens.usual(*self.size))
        given = self._camera.model_dump(include=set(usual), exclude_none=True)
        missing = [name for name in usual if name not in given]
        if missing and (self._depth or (self._right and self._camera.baseline)):
            raise UserError(
                f"{folder} has depth or a second view, so its camera.json needs the lens's "
                f"{', '.join(missing)}, in pixels."
            )
        self._lens = Lens(**usual | given)

    def frames(self) -> Iterator[Frame]:
        camera, first = self._camera, min(self._color)
        for number in sorted(self._color):
            depth, right = self._depth.get(number), self._right.get(number)
            yield Frame(
                self._read_color(self._color[number]),
                (number - first) / self.fps,  # a gap in the numbers is a gap in time
                self._lens,
                self._read_depth(depth) if depth else None,
                camera.depth_units,
                right=self._read_color(right) if right else None,
                baseline_m=camera.baseline or 0.0,
            )

    def _read_color(self, path: Path) -> Array:
        return self._read(path, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)

    def _read_depth(self, path: Path) -> Array:
        depth = self._read(path, cv2.IMREAD_UNCHANGED)
        if depth.dtype != np.uint16 or depth.ndim != 2:
            raise UserError(f"{path} is not depth. Save it as a 16-bit grey PNG.")
        return depth

    def _read(self, path: Path, flags: int) -> Array:
        if (size := _size_of(path)) != self.size:
            raise UserError(
                f"{path} is {size[0]}x{size[1]}. Every picture of this recording must be "
                f"{self.size[0]}x{self.size[1]}, as its first is."
            )
        # imread can't open a path with accents on Windows.
        picture = cv2.imdecode(np.fromfile(path, np.uint8), flags)
        if picture is None:
            raise UserError(f"{path} is damaged. Delete it to skip that frame.")
        return picture


def _read_camera(path: Path) -> CameraFile:
    try:
        entries = json.loads(path.read_bytes())
        if isinstance(entries, dict):
            check_format(entries.get("format", FORMAT), FORMAT)
        return CameraFile.model_validate(entries)
    except NewerFormatError:
        raise UserError(f"{path.parent} comes from a newer Downstage. Upgrade yours.") from None
    except FileNotFoundError:
        raise UserError(f"{path.parent} is not a recording: it has no camera.json.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{path}: {' '.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"Can't read {path} as JSON: {error}.") from None


def numbered(folder: Path) -> dict[int, Path]:
    return {
        int(path.stem): path
        for path in folder.glob("*")
        if path.stem.isdecimal() and path.suffix.lower() in PICTURE_SUFFIXES
    }


def _size_of(path: Path) -> tuple[int, int]:
    """From the header, so that a huge picture is refused before it takes any memory."""
    try:
        with Image.open(path) as picture:
            return checked_size(picture.size, path)
    except Image.DecompressionBombError:
        raise UserError(f"{path} is far too large. {SIZE_CURE}") from None
    except OSError as error:
        raise UserError(f"Can't read {path}: {error}. Delete it to skip that frame.") from None
