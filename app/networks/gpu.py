"""The matting network on a GPU. It runs in a process of its own, which is ended if it hangs."""

import multiprocessing
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from math import prod
from time import perf_counter, process_time
from typing import Any

from app.errors import UserError
from app.helper import Server
from app.networks.rvm import blank_state
from app.networks.webgpu import Exchange
from gpu_kernels.backend import Array
from segmentation.person.networks import FINEST_PIXELS, Inference, Networks

SHARED_FLOATS = 15 * FINEST_PIXELS  # 12.2 a pixel, and the sides are rounded
COMPILING_S = 300.0  # for the first picture of a shape
# An answer that takes this long, and this many times as long as the quickest, will not come.
HUNG_S, HUNG_TIMES = 1.0, 20


class GpuError(UserError):
    def __init__(self, cause: Exception) -> None:
        said = str(cause).strip().partition("\n")[0][:160] or type(cause).__name__
        super().__init__(f"The GPU failed ({said}). Use --network-device cpu.")


class Resident(Sequence[Array]):
    """A recurrent state that stays on the GPU until it is read."""

    def __init__(self, read: Callable[[], list[Array]]) -> None:
        self._read = read

    @cached_property
    def maps(self) -> list[Array]:
        return self._read()

    def __len__(self) -> int:
        return 4

    def __getitem__(self, index: Any) -> Any:
        return self.maps[index]


class GpuRvm:
    def __init__(self, model: bytes, device: str) -> None:
        self.device = device
        self.cpu_s = 0.0  # of its process
        self._memory = multiprocessing.RawArray("f", SHARED_FLOATS)
        self._server = Server("app.networks.webgpu:Runtime", model, self._memory)
        self._lock = threading.RLock()
        self._resident: Resident | None = None
        self._compiled: set[tuple[int, int]] = set()
        self._pixel_s = COMPILING_S  # the least time that a pixel has taken

    def infer(self, rgb: Array, state: Sequence[Array]) -> Inference:
        shape = rgb.shape[0], rgb.shape[1]
        with self._lock:
            exchange = Exchange(self._memory, shape)
            if is_new := state is not self._resident:
                if self._resident:
                    _ = self._resident.maps  # it may be another caller's, who will come back
                for shared, given in zip(exchange.state, state or blank_state(shape), strict=True):
                    shared[0] = given
            exchange.rgb[0] = rgb
            start_s = perf_counter()
            self.cpu_s = self._call("infer", (shape, is_new), self._patience_s(shape))
            self._pixel_s = min(self._pixel_s, (perf_counter() - start_s) / prod(shape))
            self._compiled.add(shape)
            self._resident = Resident(lambda: self._read_state(shape))
            answer = exchange.answer[0]
            return Inference(answer[0].clip(0, 1), answer[1:].copy(), self._resident)

    def close(self) -> None:
        self._server.close()

    def _read_state(self, shape: tuple[int, int]) -> list[Array]:
        with self._lock:
            self._call("read_state", (), self._patience_s(shape))
            return [shared[0].copy() for shared in Exchange(self._memory, shape).state]

    def _patience_s(self, shape: tuple[int, int]) -> float:
        if shape not in self._compiled:
            return COMPILING_S
        return max(HUNG_TIMES * self._pixel_s * prod(shape), HUNG_S)

    def _call(self, method: str, arguments: tuple[object, ...], patience_s: float) -> Any:
        try:
            return self._server.call(method, arguments, patience_s)
        except Exception as error:  # the runtime has many kinds, and the process may be gone
            self.close()
            raise GpuError(error) from error


def processor_time_s(networks: Networks | None) -> float:
    """Of this process, and of the one that drives the GPU."""
    matting = networks.matting if networks else None
    return process_time() + (matting.cpu_s if isinstance(matting, GpuRvm) else 0.0)
