"""The CUDA launcher. CuPy owns memory, the stream and graphs; numba-cuda compiles the kernels.

Copies and launches are queued, and started together. A queue that has been seen before is
replayed as a CUDA graph, which costs one call into the driver.
"""

import warnings
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, cast

import cupy
import cupyx
import numpy as np
from numba import cuda
from numpy.typing import DTypeLike

from gpu_kernels.atomic import keep_largest
from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array, BackendError, Kernel
from gpu_kernels.translate import Function, cache_name, single, translate

BLOCK_COLUMNS, BLOCK_ROWS = 32, 8
KEPT = 64  # graphs, and buffers for downloads

# The grid's kernels are small by design.
warnings.filterwarnings("ignore", "Grid size .* will likely result in GPU under-utilization")


class CudaBackend:
    name = "cuda"

    def __init__(self) -> None:
        self._stream = cupy.cuda.Stream(non_blocking=True)
        self._launch_stream = cuda.external_stream(self._stream.ptr)
        self._queue: list[tuple[Hashable, Callable[[], object]]] = []
        self._graphs: OrderedDict[Hashable, Any] = OrderedDict()
        self._slots: dict[str, tuple[Array, Array]] = {}  # pinned, and on the device
        self._slots_in_flight: set[str] = set()
        self._mirrors: OrderedDict[Hashable, Array] = OrderedDict()  # pinned, for downloads
        probe = self.zeros((1, 1))
        self.run(probe_device, probe.shape, probe)
        if self.download(probe)[0].item() != 1:
            raise BackendError("a test kernel gave the wrong answer")

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
        with _reported(), self._stream:
            return cast(Array, cupy.zeros(shape, dtype))

    def keep(self, host: Array) -> Array:
        with _reported(), self._stream:
            return cast(Array, cupy.asarray(np.ascontiguousarray(host)))

    def upload(self, slot: str, host: Array) -> Array:
        if slot in self._slots_in_flight:
            self._wait()
        buffers = self._slots.get(slot)
        if buffers is None or (buffers[0].shape, buffers[0].dtype) != (host.shape, host.dtype):
            buffers = self._slots[slot] = _pinned_like(host), self.zeros(host.shape, host.dtype)
        pinned, device = buffers
        pinned[...] = host
        self._slots_in_flight.add(slot)
        self._copy(pinned.ctypes.data, _address(device), host.nbytes)
        return device

    def download(self, *arrays: Array) -> tuple[Array, ...]:
        mirrors = tuple(
            _recall(self._mirrors, _identity(a), partial(_pinned_like, a)) for a in arrays
        )
        for array, mirror in zip(arrays, mirrors, strict=True):
            self._copy(_address(array), mirror.ctypes.data, mirror.nbytes)
        self._wait()
        return mirrors

    def run(
        self, kernel: Kernel, shape: tuple[int, ...], *args: object, tiles: Array | None = None
    ) -> None:
        if shape[0] > 0 and shape[1] > 0:
            identity = kernel, shape[:2], _identity(tiles), *map(_identity, args)
            self._queue.append((identity, partial(self._launch, kernel, shape, tiles, args)))

    def flush(self) -> None:
        queue, self._queue = self._queue, []
        key = tuple(identity for identity, _ in queue)
        if not key:
            return
        # The first time, kernels may have to be compiled and loaded, which no graph can hold.
        is_known = key in self._graphs
        graph = _recall(self._graphs, key, list)
        with _reported():
            if not graph:
                if is_known:
                    self._stream.begin_capture()
                for _, start in queue:
                    start()
                if not is_known:
                    return
                graph.append(self._stream.end_capture())
            graph[0].launch(self._stream)

    def _wait(self) -> None:
        self.flush()
        with _reported():
            self._stream.synchronize()
        self._slots_in_flight.clear()

    def _copy(self, source: int, target: int, size: int) -> None:
        # CuPy's `set` and `get` refuse to be captured, as they can't tell that memory is pinned.
        copy = target, source, size, cupy.cuda.runtime.memcpyDefault, self._stream.ptr
        self._queue.append((copy, partial(cupy.cuda.runtime.memcpyAsync, *copy)))

    def _launch(
        self, kernel: Kernel, shape: tuple[int, ...], tiles: Array | None, args: tuple[object, ...]
    ) -> None:
        blocks = -(-shape[1] // BLOCK_COLUMNS), -(-shape[0] // BLOCK_ROWS)
        configured = entry(kernel, tiles is not None)[
            blocks, (BLOCK_COLUMNS, BLOCK_ROWS), self._launch_stream
        ]
        chosen = () if tiles is None else (_for_numba(tiles),)
        configured(int(shape[0]), int(shape[1]), *chosen, tuple(map(_for_numba, args)))


def probe_device(y: int, x: int, plane: Array) -> None:
    keep_largest(plane, y, x, 1.0)


def _pixel(*args: Any) -> None:
    """Stands for the kernel in the two entries."""


def _every_pixel(rows: int, columns: int, args: tuple[Any, ...]) -> None:
    x, y = cuda.grid(2)
    if y < rows and x < columns:
        _pixel(y, x, *args)


def _chosen_tiles(rows: int, columns: int, tiles: Array, args: tuple[Any, ...]) -> None:
    x, y = cuda.grid(2)
    if y < rows and x < columns and tiles[y // TILE_ROWS, x // TILE_COLUMNS]:
        _pixel(y, x, *args)


def _keep_largest(plane: Array, y: int, x: int, value: float) -> None:
    cuda.atomic.max(plane, (y, x), value)


@cache
def entry(kernel: Kernel, tiled: bool) -> Any:
    """The kernel as CUDA launches it."""
    template = _chosen_tiles if tiled else _every_pixel
    function = translate(template, lambda _: _on_device(kernel))
    function.__qualname__ = cache_name(kernel, template)
    return cuda.jit(fastmath=True, cache=True)(function)


@cache
def _on_device(function: Function) -> Function:
    function = _keep_largest if function is keep_largest else function
    return cast(Function, cuda.jit(device=True, fastmath=True)(translate(function, _on_device)))


def _for_numba(arg: object) -> object:
    # With sync, Numba would wait on CuPy's stream, which is an error during a capture.
    return cuda.as_cuda_array(arg, sync=False) if isinstance(arg, cupy.ndarray) else single(arg)


def _address(array: Any) -> int:
    return int(array.data.ptr)


def _identity(arg: Any) -> Hashable:
    """Equal for two arguments with which a launch does the same."""
    if isinstance(arg, cupy.ndarray):
        return _address(arg), arg.shape, arg.dtype.char
    if isinstance(arg, np.ndarray):
        raise TypeError("a host array must be uploaded before a kernel can read it")
    return type(arg).__name__, arg


def _pinned_like(array: Array) -> Array:
    with _reported():
        return cast(Array, cupyx.empty_pinned(array.shape, array.dtype))


def _recall(recent: OrderedDict[Hashable, Any], key: Hashable, make: Callable[[], Any]) -> Any:
    """Look up or make; what has not been used for longest is let go."""
    recent[key] = recent.pop(key) if key in recent else make()
    if len(recent) > KEPT:
        recent.popitem(last=False)
    return recent[key]


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the driver, the runtime, CuPy and Numba each raise their own kind
        raise BackendError(f"the GPU failed: {error}") from error
