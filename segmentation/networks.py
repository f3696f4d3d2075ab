"""The two networks, as segmentation sees them. The application loads them."""

from dataclasses import dataclass
from typing import Protocol

from gpu_kernels.backend import Array


class Network(Protocol):
    input_shape: tuple[int, int]  # rows, columns

    def __call__(self, rgb: Array) -> list[Array]:
        """Take rows x columns x 3 float32; return each output without its batch axis."""


@dataclass(frozen=True)
class Networks:
    person: Network
    face: Network
