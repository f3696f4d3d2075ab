import inspect
import pkgutil
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

import gpu_kernels
from app import backends
from gpu_kernels.backend import BackendError, open_backend
from gpu_kernels.cpu import CpuBackend
from gpu_kernels.translate import single
from tests.conftest import ROOT
from tests.kernels import tour

TOURS = pytest.mark.parametrize("name", ["tour_fusion", "tour_methods"])
needs_numba_cuda = pytest.mark.skipif(
    not find_spec("numba_cuda"), reason="needs numba-cuda: uv sync --group cuda-check"
)


def assert_like_the_cpu(name, results):
    expected = list(getattr(tour, name)(CpuBackend()))
    for ours, theirs in zip(results, expected, strict=True):
        assert tour.alike(ours, theirs)
    assert not expected or any(matte.any() for matte in expected[1::2])


@TOURS
def test_a_real_gpu_makes_the_cpus_pictures(name):
    try:
        backend = open_backend("cuda")
    except BackendError as error:
        pytest.skip(str(error))
    assert_like_the_cpu(name, list(getattr(tour, name)(backend)))


@needs_numba_cuda
@TOURS
def test_the_simulated_gpu_makes_the_cpus_pictures(name, tmp_path):
    command = [sys.executable, "-m", "tests.kernels.simulated_gpu", name, tmp_path / "out.npz"]
    replays = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    assert_like_the_cpu(name, list(np.load(tmp_path / "out.npz").values()))
    assert int(replays) > 0 or name != "tour_fusion"


class Witness(CpuBackend):
    def __init__(self):
        super().__init__()
        self.launches = set()

    def run(self, kernel, shape, *args, tiles=None):
        from numba import typeof

        self.launches.add((kernel, tiles is not None, typeof(tuple(map(single, args)))))
        arrays = [arg for arg in args if isinstance(arg, np.ndarray)]
        for index, array in enumerate(arrays):
            assert not any(np.shares_memory(array, other) for other in arrays[:index]), kernel
        super().run(kernel, shape, *args, tiles=tiles)


@pytest.fixture(scope="module")
def launches():
    witness = Witness()
    list(tour.tour_fusion(witness))
    list(tour.tour_methods(witness))
    tour.tour_stage(witness)
    return witness.launches


def test_the_tours_reach_every_kernel(launches):
    names = {module.name for module in pkgutil.iter_modules(gpu_kernels.__path__)} - {"cuda"}
    kernels = {
        function
        for name in names
        for label, function in inspect.getmembers(import_module(f"gpu_kernels.{name}"))
        if inspect.isfunction(function)
        and not label.startswith("_")
        and function.__code__.co_varnames[:2] == ("y", "x")
    }
    assert len(kernels) > 10
    assert kernels <= {kernel for kernel, _, _ in launches}


@pytest.fixture
def launcher(monkeypatch):
    for name in ("cupy", "cupyx"):
        monkeypatch.setitem(sys.modules, name, mock.Mock())
    import_module("gpu_kernels.cuda")
    return sys.modules.pop("gpu_kernels.cuda")


@needs_numba_cuda
def test_a_card_that_never_finishes_is_an_error(launcher):
    launcher.HUNG_S = 0.01
    backend = SimpleNamespace(flush=lambda: None, _stream=SimpleNamespace(done=False))
    with pytest.raises(BackendError, match="did not finish"):
        launcher.CudaBackend._wait(backend)


@needs_numba_cuda
def test_every_kernel_goes_through_the_dispatcher_to_a_cubin(launches, launcher, monkeypatch):
    """Only the driver is faked: the device that it reports, and its loading of the result."""
    from numba import types
    from numba.cuda.cudadrv import devices

    device = SimpleNamespace(compute_capability=(7, 5), id=0)
    context = mock.MagicMock(device=device)
    monkeypatch.setattr(devices._runtime, "get_or_create_context", lambda _: context)
    for kernel, tiled, args in launches:
        signature = types.int64, types.int64, *[types.uint8[:, ::1]] * tiled, args
        library = launcher.entry(kernel, tiled).compile(signature).library
        assert bytes(library.get_cubin().code).startswith(b"\x7fELF"), kernel
        # Consumer cards run doubles 32 times slower.
        assert not any(f"{op}.rn.f64" in library.get_asm_str() for op in ("fma", "div")), kernel


def test_the_gpu_benchmark_needs_no_window_network_or_camera_library():
    missing = "PySide6", "ai_edge_litert", "openvino", "av", "pyrealsense2", "pyvirtualcam"
    script = f"""
import sys
sys.modules.update(dict.fromkeys({missing}))
from benchmarks import gpu
gpu.SIZES = dict.fromkeys(gpu.SIZES, (128, 72))
gpu.main()
"""
    command = [sys.executable, "-c", script, "--backend", "cpu", "--frames", "2"]
    printed = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    assert [printed.count(words) for words in (b"as on the CPU", b"not run", b" ms")] == [3, 2, 5]


def test_auto_takes_the_cpu_when_cuda_does_not_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpu_kernels.cuda", None)
    backends.gpu_at_hand.cache_clear()
    assert backends.choose_backend("auto").name == "cpu"
    with pytest.raises(BackendError, match="--backend cpu"):
        open_backend("cuda")
