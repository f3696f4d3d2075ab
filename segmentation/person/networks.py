"""The networks, as segmentation sees them. The application loads them, and chooses which."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from gpu_kernels.backend import Array, Backend


class Network(Protocol):
    """One of MediaPipe's: small enough to be waited for."""

    input_shape: tuple[int, int]  # rows, columns

    def __call__(self, rgb: Array) -> list[Array]:
        """Take rows x columns x 3 float32; return each output without its batch axis."""


class Answer(NamedTuple):
    alpha: Array  # on the host, in the input's shape
    # A guided filter's slope and offset, 2 x that shape, on the back end. At any resolution,
    # alpha is the slope times the mean of red, green and blue, plus the offset.
    guide: Array | None = None
    state: object = None  # what a recurrent network remembers


class MattingNetwork(Protocol):
    """Robust Video Matting."""

    period_s: float  # it is not worth asking more often than this, on average

    def ask(self, backend: Backend, rgb: Array, state: object, restart: bool) -> Future[Answer]:
        """`rgb` is on the back end. `state` is the last answer's, which `restart` wipes."""


@dataclass(frozen=True)
class Networks:
    selfie: Network  # the quickest: it gives a second opinion, and stands in for the others
    face: Network
    portrait: Network  # MediaPipe's larger one, which makes the quality `light`
    matting: MattingNetwork | None = None  # with it, the quality is `best`
