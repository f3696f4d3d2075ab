"""The CUDA launcher. CuPy owns memory, the stream and graphs; numba-cuda compiles the kernels.

Copies and launches are queued, and started together. A queue that has been seen before is
replayed as a CUDA graph, which costs one call into the driver.
"""

import warnings
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib.metadata import version
from time import monotonic, sleep
from typing import Any, cast

import cupy
import cupyx
import numpy as np
from numpy.typing import DTypeLike

from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array, BackendError, Kernel
from gpu_kernels.translate import Function, cache_name, single, translate

# numba-cuda 0.30 looks for this alias, which NumPy 2.5 has removed.
vars(np).setdefault("row_stack", np.vstack)
from numba import cuda  # noqa: E402
from numba.core import event  # noqa: E402

BLOCK_COLUMNS, BLOCK_ROWS = 32, 8
HUNG_S, POLL_S = 2.0, 2e-5  # the driver's own wait would spin, and never give up
KEPT = 64  # graphs, and buffers for downloads
# Uploads below this size share one buffer, and go up in one copy before the next launches.
SMALL_BYTES, ARENA_BYTES, ALIGNMENT = 1 << 20, 8 << 20, 256

# The grid's kernels are small by design.
# With colorama installed, the message starts with a colour code.
warnings.filterwarnings("ignore", ".*Grid size .* will likely result in GPU under-utilization")


class CudaBackend:
    name = "cuda"

    def __init__(self) -> None:
        self._stream = cupy.cuda.Stream(non_blocking=True)
        self._launch_stream = cuda.external_stream(self._stream.ptr)
        self._queue: list[tuple[Hashable, Callable[[], object]]] = []
        self._graphs: OrderedDict[Hashable, Any] = OrderedDict()
        self._slots: dict[
            tuple[str, Hashable, Hashable], tuple[Array, Array]
        ] = {}  # pinned, and on the device
        arena = self.zeros((ARENA_BYTES,), np.uint8)
        self._arena, self._arena_used, self._arena_due = (_pinned_like(arena), arena), 0, 0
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
        key = slot, host.shape, host.dtype
        if key not in self._slots:
            self._slots = {
                old: kept
                for old, kept in self._slots.items()
                if old[0] != slot or self._in_arena(kept[0])
            }
            self._slots[key] = self._buffers_like(host)
        pinned, device = self._slots[key]
        pinned[...] = host
        self._slots_in_flight.add(slot)
        if end := self._in_arena(pinned):
            self._arena_due = max(self._arena_due, end)
        else:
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
        if self._arena_due:
            self._copy(self._arena[0].ctypes.data, _address(self._arena[1]), self._arena_due)
            queue, self._queue, self._arena_due = self._queue + queue, [], 0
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

    def _buffers_like(self, host: Array) -> tuple[Array, Array]:
        start, end = self._arena_used, self._arena_used + host.nbytes
        if host.nbytes > SMALL_BYTES or end > ARENA_BYTES:
            return _pinned_like(host), self.zeros(host.shape, host.dtype)
        self._arena_used = end + -end % ALIGNMENT
        pinned, device = (
            whole[start:end].view(host.dtype).reshape(host.shape) for whole in self._arena
        )
        return pinned, device

    def _in_arena(self, pinned: Array) -> int:
        """Where it ends there, or else 0."""
        start = pinned.ctypes.data - self._arena[0].ctypes.data
        return int(start + pinned.nbytes) if 0 <= start < ARENA_BYTES else 0

    def _wait(self) -> None:
        self.flush()
        with _reported():
            deadline_s = monotonic() + HUNG_S
            while not self._stream.done:
                if monotonic() > deadline_s:
                    raise TimeoutError("it did not finish")
                sleep(POLL_S)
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
        with _announced(entry(kernel, tiles is not None)):
            configured(int(shape[0]), int(shape[1]), *chosen, tuple(map(_for_numba, args)))


def describe() -> str:
    runtime = cupy.cuda.runtime
    name = runtime.getDeviceProperties(runtime.getDevice())["name"].decode()
    return f"{name}, CUDA {runtime.driverGetVersion()}, numba-cuda {version('numba-cuda')}"


def probe_device(y: int, x: int, plane: Array) -> None:
    plane[y, x] = 1.0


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


@cache
def entry(kernel: Kernel, tiled: bool) -> Any:
    """The kernel as CUDA launches it."""
    template = _chosen_tiles if tiled else _every_pixel
    function = translate(template, lambda _: _on_device(kernel))
    function.__qualname__ = cache_name(kernel, template)
    return cuda.jit(fastmath=True, cache=True)(function)


@cache
def _on_device(function: Function) -> Function:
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


@contextmanager
def _announced(dispatcher: Any) -> Iterator[None]:
    """Tell Numba's listeners if a first launch compiles. numba-cuda tells only its own."""
    if getattr(dispatcher, "overloads", True):
        yield
        return
    from numba.cuda.core import event as own_event

    class Relay(own_event.Listener):  # type: ignore[misc]
        started = False

        def on_start(self, _: object) -> None:
            if not self.started:
                self.started = True
                stack.enter_context(event.trigger_event("numba:compile"))

        def on_end(self, _: object) -> None:
            return

    with ExitStack() as stack, own_event.install_listener("numba-cuda:run_pass", Relay()):
        yield
