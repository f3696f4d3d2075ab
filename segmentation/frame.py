"""What a source delivers."""

from dataclasses import dataclass

from gpu_kernels.backend import Array

# In frame widths. It stands in where the lens is not known: about 70 degrees, as on most webcams.
USUAL_FOCAL = 0.72
# Depth that comes aligned does not say where its imagers were. These are a D435's.
USUAL_IMAGERS_M = 0.015, 0.065


@dataclass(frozen=True)
class Lens:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def usual(cls, width: int, height: int) -> "Lens":
        return cls(USUAL_FOCAL * width, USUAL_FOCAL * width, (width - 1) / 2, (height - 1) / 2)


@dataclass(frozen=True)
class DepthCamera:
    """Where raw depth was seen from: colour point = rotation x depth point + translation."""

    lens: Lens
    rotation: tuple[float, ...]  # 3x3, row by row
    translation_m: tuple[float, ...]
    baseline_m: float = 0.05  # from its left imager, in which depth is given, to its right one
    color_distortion: tuple[float, ...] = (0.0,) * 5  # Brown-Conrady: k1, k2, p1, p2, k3


@dataclass(frozen=True)
class Frame:
    """One instant. Its arrays are its own, C-contiguous, and never changed afterwards."""

    color: Array  # rows x columns x 3, uint8, RGB; any size
    time_s: float  # on the source's clock; it never runs backwards
    lens: Lens
    depth: Array | None = None  # uint16, 0 where nothing was measured
    depth_unit_m: float = 0.001
    depth_camera: DepthCamera | None = None  # None: depth is aligned to colour
    right: Array | None = None  # a rectified second view, like `color`
    baseline_m: float = 0.0  # how far to the right it is

    @property
    def size(self) -> tuple[int, int]:
        return self.color.shape[1], self.color.shape[0]

    @property
    def imagers_m(self) -> tuple[float, float]:
        """How far to the right of the colour camera the two views are that depth comes from."""
        if camera := self.depth_camera:
            return camera.translation_m[0], camera.translation_m[0] + camera.baseline_m
        return (0.0, self.baseline_m) if self.depth is None else USUAL_IMAGERS_M
