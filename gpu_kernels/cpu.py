"""The CPU launcher: vectorised loops that release the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from math import prod
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from numba.core.compiler import Compiler
from numpy.typing import DTypeLike

from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array, Kernel
from gpu_kernels.translate import Function, cache_name, single, translate

# Below this many calls of a kernel, waking a second thread costs more than it saves.
SHARED_FROM = 1_000_000
CACHE_LINE = 64
# Everything but the assumption that no value is NaN or infinite.
FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


class CpuBackend:
    name = "cpu"

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._second_core = ThreadPoolExecutor(1, "kernels") if (cores or 1) > 1 else None

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
        # A row of a tile is one cache line, if it starts on one. NumPy would not see to that.
        size = prod(shape) * np.dtype(dtype).itemsize
        memory = np.zeros(size + CACHE_LINE, np.uint8)
        start = -memory.ctypes.data % CACHE_LINE
        return memory[start : start + size].view(dtype).reshape(shape)

    def keep(self, host: Array) -> Array:
        # Numba would compile each kernel again for a read-only or a strided array.
        return host if host.flags.carray else host.copy()

    def upload(self, slot: str, host: Array) -> Array:
        return self.keep(host)

    def download(self, *arrays: Array) -> tuple[Array, ...]:
        return arrays

    def run(
        self, kernel: Kernel, shape: tuple[int, ...], *args: object, tiles: Array | None = None
    ) -> None:
        rows, columns = shape[:2]
        loop = _loop(kernel, _every_pixel if tiles is None else _chosen_tiles)
        if self._second_core and rows * columns >= SHARED_FROM:
            middle = rows // (2 * TILE_ROWS) * TILE_ROWS
            lower = self._second_core.submit(loop, middle, rows, columns, tiles, *_narrowed(args))
            loop(0, middle, columns, tiles, *_narrowed(args))
            lower.result()
        else:
            loop(0, rows, columns, tiles, *_narrowed(args))

    def flush(self) -> None:
        """Kernels have already run."""


HOST = CpuBackend()


def sequential[T](function: Callable[..., T]) -> Callable[..., T]:
    """Compile host work that is sequential by nature, as kernels are compiled."""
    compiled = cache(lambda: _cached(translate(function, _inlined), function))

    @wraps(function)
    def call(*args: Any) -> Any:
        return compiled()(*_narrowed(args))

    return call


def _narrowed(args: tuple[object, ...]) -> list[object]:
    return [arg if type(arg) is np.ndarray else single(arg) for arg in args]


def _pixel(*args: Any) -> None:
    """Stands for the kernel in the two loops."""


# max(..., 0) proves that no index is negative; Numba's wrap-around would prevent vectorising.
def _every_pixel(top: int, bottom: int, columns: int, tiles: None, *args: Any) -> None:
    for y in range(max(top, 0), bottom):
        for x in range(columns):
            _pixel(y, x, *args)


def _chosen_tiles(top: int, bottom: int, columns: int, tiles: Array, *args: Any) -> None:
    for row in range(top // TILE_ROWS, (bottom + TILE_ROWS - 1) // TILE_ROWS):
        end = 0
        while end < tiles.shape[1]:
            start = end
            while end < tiles.shape[1] and tiles[row, end]:
                end += 1
            if end > start:
                left = max(start * TILE_COLUMNS, 0)
                width = min(end * TILE_COLUMNS, columns) - left
                for y in range(row * TILE_ROWS, min((row + 1) * TILE_ROWS, bottom)):
                    for x in range(width):
                        _pixel(max(y, 0), left + x, *args)
            end += 1


@cache
def _loop(kernel: Kernel, template: Function) -> Function:
    loop = translate(template, lambda _: _inlined(kernel))
    return _cached(loop, kernel, template)


@cache
def _inlined(function: Function) -> Function:
    options = {"forceinline": True, "error_model": "numpy", "fastmath": FAST_MATH, "_nrt": False}
    options["no_cpython_wrapper"] = options["no_cfunc_wrapper"] = True  # they take long to compile
    return cast(Function, numba.njit(**options)(translate(function, _inlined)))


def _cached(function: FunctionType, *origins: Function) -> Function:
    function.__qualname__ = cache_name(*origins)
    options = {"nogil": True, "cache": True, "error_model": "numpy", "fastmath": FAST_MATH}
    return cast(
        Function,
        numba.njit(pipeline_class=_DistinctArrays, no_cfunc_wrapper=True, **options)(function),
    )


class _DistinctArrays(Compiler):  # type: ignore[misc]
    """Tells LLVM that arguments do not overlap, which lets it vectorise loops over many arrays."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()
