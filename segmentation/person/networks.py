"""The networks, as segmentation sees them. The application loads them, and chooses which."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from gpu_kernels.backend import Array

BEST_PIXELS, FINEST_PIXELS = 82_000, 170_000  # of the matting network's input
STATE_CHANNELS = 16, 20, 40, 64  # of its recurrent state's maps, each half the size of the last


def state_shapes(shape: tuple[int, ...]) -> list[tuple[int, int, int]]:
    return [(n, shape[0] >> level, shape[1] >> level) for level, n in enumerate(STATE_CHANNELS, 1)]


class Network(Protocol):
    """One of MediaPipe's."""

    input_shape: tuple[int, int]  # rows, columns

    def __call__(self, rgb: Array) -> list[Array]:
        """Take rows x columns x 3 float32; return each output without its batch axis."""


class Inference(NamedTuple):
    alpha: Array  # in the input's shape
    # A guided filter's slope and offset, 2 x that shape. At any resolution, alpha is the slope
    # times the mean of red, green and blue, plus the offset.
    guide: Array
    state: Sequence[Array]  # recurrent


class MattingNetwork(Protocol):
    """Robust Video Matting."""

    device: str  # the name of what it runs on

    def infer(self, rgb: Array, state: Sequence[Array]) -> Inference:
        """The sides of `rgb` are multiples of 16. `state` is the last one, or empty.

        A state that is passed on unread may stay on the device.
        """


@dataclass(frozen=True)
class Networks:
    selfie: Network  # the quickest, which verifies the others
    face: Network
    portrait: Network  # MediaPipe's larger one, which makes the quality `light`
    matting: MattingNetwork | None = None
    matting_pixels: int = BEST_PIXELS

    @property
    def device(self) -> str:
        return self.matting.device if self.matting else "CPU"

    @property
    def quality(self) -> str:
        if self.matting is None:
            return "light"
        return "finest" if self.matting_pixels >= FINEST_PIXELS else "best"
