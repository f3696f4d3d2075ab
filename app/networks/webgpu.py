"""Robust Video Matting on any GPU, with ONNX Runtime's WebGPU plug-in.

All of this runs in the process that `app.networks.gpu` starts, where a driver may crash or hang.
"""

import os
from itertools import count
from math import prod
from time import process_time
from typing import Any

import numpy as np

from app.networks.adapters import ALLOW_SOFTWARE
from gpu_kernels.backend import Array
from segmentation.person.networks import state_shapes

# The published file numbers its tensors.
REDUCED, ALPHA, SLOPES, OFFSETS = "389", "754", "777", "779"
STATE_IN = "r1i", "r2i", "r3i", "r4i"
STATE_OUT = "r1o", "r2o", "r3o", "r4o"


class Exchange:
    """The tensors for a picture of one shape, in the memory that the two processes share."""

    def __init__(self, memory: Any, shape: tuple[int, int]) -> None:
        self._free = np.frombuffer(memory, np.float32)
        self.rgb = self._take(*shape, 3)
        self.answer = self._take(3, *shape)  # alpha, slope and offset
        self.state = [self._take(*maps) for maps in state_shapes(shape)]

    def _take(self, *shape: int) -> Array:
        taken, self._free = np.split(self._free, [prod(shape)])
        return taken.reshape(1, *shape)


class Runtime:
    """It records the GPU's commands for one shape of picture, and replays them."""

    def __init__(self, model: bytes, memory: Any) -> None:
        os.environ[ALLOW_SOFTWARE] = "1"  # or it would overlook a GPU that drives no display
        self._ort, self._memory = onnxruntime(), memory
        self._session = _open(cut(model))
        self._graphs, self._graph = count(), -1
        self._shape: tuple[int, int] | None = None

    def infer(self, shape: tuple[int, int], has_state: bool) -> float:
        """From the exchange to the exchange. Return the processor time that this process has used.

        Unless the exchange has a state, the last one is used, which has not left the GPU.
        """
        if shape != self._shape:
            self._bind(shape)
        self._rgb.update_inplace(self._exchange.rgb)
        if has_state:
            for on_gpu, given in zip(self._state, self._exchange.state, strict=True):
                on_gpu.update_inplace(given)
        self._session.run_with_iobinding(self._binding, self._options)
        self._ort.copy_tensors(self._new_state, self._state)
        self._download([self._answer], [self._exchange.answer])
        return process_time()

    def read_state(self) -> None:
        self._download(self._state, self._exchange.state)

    def _bind(self, shape: tuple[int, int]) -> None:
        if self._shape:
            self._session.release_captured_graph(self._graph)
        self._shape, self._graph = shape, next(self._graphs)
        self._options = self._ort.RunOptions()
        self._options.add_run_config_entry("gpu_graph_id", str(self._graph))
        exchange = self._exchange = Exchange(self._memory, shape)
        self._binding = self._session.io_binding()
        self._rgb, *self._state = map(self._like, (exchange.rgb, *exchange.state))
        self._answer, *self._new_state = map(self._like, (exchange.answer, *exchange.state))
        for name, value in zip(("rgb", *STATE_IN), (self._rgb, *self._state), strict=True):
            self._binding.bind_ortvalue_input(name, value)
        outputs = self._answer, *self._new_state
        for name, value in zip(("answer", *STATE_OUT), outputs, strict=True):
            self._binding.bind_ortvalue_output(name, value)

    def _like(self, host: Array) -> Any:
        return self._session.create_ortvalue_from_shape_and_type(host.shape, host.dtype, "webgpu")

    def _download(self, values: list[Any], hosts: list[Array]) -> None:
        views = [self._ort.OrtValue.ortvalue_from_numpy(host) for host in hosts]
        self._ort.copy_tensors(values, views)


def onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or importing it would write an identifier
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # those of Windows
    return onnxruntime


def _open(model: bytes) -> Any:
    ort = onnxruntime()
    import onnxruntime_ep_webgpu as plugin

    ort.register_execution_provider_library("webgpu", plugin.get_library_path())
    devices = [one for one in ort.get_ep_devices() if one.ep_name == plugin.get_ep_name()]
    options = ort.SessionOptions()
    options.enable_mem_pattern = False  # recording needs that
    options.intra_op_num_threads = 1
    # Its default layout, NHWC, gives a wrong matte.
    wishes = {"preferredLayout": "NCHW", "enableGraphCapture": "1"}
    options.add_provider_for_devices(devices[:1], wishes)
    return ort.InferenceSession(model, options, enable_fallback=False)


def cut(model: bytes) -> bytes:
    """From RGB and the state to the answer and the new state, with no step on the processor."""
    import onnx
    from onnx.helper import make_node, make_tensor_value_info
    from onnx.utils import Extractor

    whole = onnx.load_from_string(model)
    graph = whole.graph
    for node in graph.node:
        if REDUCED in node.output:
            node.CopyFrom(make_node("Transpose", ["rgb"], [REDUCED], perm=[0, 3, 1, 2]))
        elif node.op_type in ("Slice", "Expand"):  # no change, at sides that are multiples of 16
            node.CopyFrom(make_node("Identity", node.input[:1], node.output))
    graph.node.extend(
        [
            make_node("Split", [SLOPES], ["color slopes", "slope"], axis=1, split=[3, 1]),
            make_node("Split", [OFFSETS], ["color offsets", "offset"], axis=1, split=[3, 1]),
            make_node("Concat", [ALPHA, "slope", "offset"], ["answer"], axis=1),
        ]
    )
    for name, shape in ("rgb", [1, None, None, 3]), ("answer", [1, 3, None, None]):
        graph.value_info.append(make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
    part = Extractor(whole).extract_model(["rgb", *STATE_IN], ["answer", *STATE_OUT])
    return bytes(part.SerializeToString())
