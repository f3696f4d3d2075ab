"""What a launcher offers, and how one is chosen."""

from collections.abc import Callable
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

# Lives where its back end computes: NumPy on the CPU, CuPy on the GPU. Always C-contiguous.
Array = NDArray[Any]
Kernel = Callable[..., None]
BackendName = Literal["cpu", "cuda"]

# A tile is one vector register wide, and short, so that tiles hug an outline.
TILE_ROWS, TILE_COLUMNS = 4, 16


class BackendError(Exception):
    """The GPU is missing or has failed."""


class Backend(Protocol):
    name: str

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
        """Allocate working memory."""

    def keep(self, host: Array) -> Array:
        """Make a host array available to kernels for good. The caller leaves it unchanged."""

    def upload(self, slot: str, host: Array) -> Array:
        """Make a host array available to kernels until the next upload to the same slot."""

    def download(self, *arrays: Array) -> tuple[Array, ...]:
        """Wait for the kernels. Each host array is valid until its source is written again."""

    def run(
        self, kernel: Kernel, shape: tuple[int, ...], *args: object, tiles: Array | None = None
    ) -> None:
        """Call `kernel(y, x, *args)` over `shape`, or in those of its tiles that are not 0.

        Calls come in any order, and no two of the arrays may overlap. Numbers that change on
        every frame belong in an uploaded array, so that the GPU can replay the launch.
        """

    def flush(self) -> None:
        """Start the kernels asked for so far, so that they work while the host does."""


def tile_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    return -(-shape[0] // TILE_ROWS), -(-shape[1] // TILE_COLUMNS)


def open_backend(name: BackendName) -> Backend:
    from gpu_kernels.cpu import CpuBackend

    if name == "cpu":
        return CpuBackend()
    try:
        from gpu_kernels.cuda import CudaBackend

        return CudaBackend()
    except Exception as error:  # a missing package, driver or device: each raises its own kind
        cause = error.__cause__ if isinstance(error, BackendError) and error.__cause__ else error
        cure = "Check the NVIDIA driver with nvidia-smi"
        if isinstance(cause, ImportError | AttributeError):
            cure = "Install Downstage again with the cuda12 or cuda13 extra"
        raise BackendError(
            f"CUDA does not work here ({cause}). {cure}, or use --backend cpu."
        ) from error
