"""Runs a tour on the real CUDA launcher in Numba's simulator, and saves what comes out.

CuPy does not simulate, so a stand-in gives the launcher memory and a stream. Like a real stream,
it does nothing until it is waited for, and it records instead while a graph is captured.
"""

import ctypes
import os
import sys
from types import SimpleNamespace

import numpy as np


class DeviceArray:
    """It hides its values, so host code that reads them without a download fails."""

    def __init__(self, memory):
        assert memory.flags.c_contiguous
        self._memory, self.shape, self.dtype = memory, memory.shape, memory.dtype
        self.data = SimpleNamespace(ptr=memory.ctypes.data)

    def __len__(self):
        return self.shape[0]

    def __getitem__(self, index):
        view = self._memory[index]
        assert np.ndim(view) and np.shares_memory(view, self._memory), "the host read the device"
        return DeviceArray(view)

    def reshape(self, *shape):
        return DeviceArray(self._memory.reshape(*shape))

    def view(self, dtype):
        return DeviceArray(self._memory.view(dtype))


class Stream:
    ptr, replays = 1, 0

    def __init__(self):
        self.work, self.captured = [], None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def add(self, job):
        (self.work if self.captured is None else self.captured).append(job)

    def begin_capture(self):
        self.captured = []

    def end_capture(self):
        jobs, self.captured = self.captured, None

        def launch(stream):
            stream.replays += 1
            stream.work += jobs

        return SimpleNamespace(launch=launch)

    @property
    def done(self):
        assert self.captured is None
        while self.work:
            self.work.pop(0)()
        return True


def install():
    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
    from numba import cuda

    stream = Stream()
    runtime = SimpleNamespace(
        memcpyDefault=4,
        memcpyAsync=lambda to, source, size, *_: stream.add(
            lambda: ctypes.memmove(to, source, size)
        ),
    )
    sys.modules["cupyx"] = SimpleNamespace(empty_pinned=np.empty)
    sys.modules["cupy"] = SimpleNamespace(
        ndarray=DeviceArray,
        zeros=lambda shape, dtype: DeviceArray(np.zeros(shape, dtype)),
        asarray=lambda host: DeviceArray(host.copy()),
        cuda=SimpleNamespace(Stream=lambda non_blocking: stream, runtime=runtime),
    )
    cuda.as_cuda_array = lambda array, sync: array._memory
    cuda.external_stream = lambda pointer: 0

    from gpu_kernels import cuda as launcher

    compiled = launcher.entry

    class OnStream:
        def __init__(self, *which):
            self.kernel = compiled(*which)

        def __getitem__(self, grid):
            return lambda *args: stream.add(lambda: self.kernel[grid](*args))

    launcher.entry = OnStream
    return stream


if __name__ == "__main__":
    stream = install()
    from gpu_kernels.backend import open_backend
    from tests.kernels import tour

    results = list(getattr(tour, sys.argv[1])(open_backend("cuda")))
    np.savez(sys.argv[2], *results)
    print(stream.replays)
