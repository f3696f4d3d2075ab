"""Robust Video Matting (Lin et al., 2022) on the CPU, with OpenVINO.

The graph is cut short of its last step, which would enlarge a guided filter's coefficients to the
whole frame: the matting kernels do that, along the outline alone.
"""

import json
import platform
import sys
import threading
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from gpu_kernels.backend import Array
from segmentation.person.networks import Inference

# The names of tensors in the published file: its reduced input, and what is read out.
REDUCED, ALPHA, SLOPES, OFFSETS = "389", "754", "777", "779"
STATE_CHANNELS = 16, 20, 40, 64
# The span of each dense 3x3 convolution's input, from `fitting/ranges.py`. They are two thirds of
# the work, and in 8 bits they change alpha by 0.001.
RANGES = files(__package__) / "rvm_ranges.json"


class Rvm:
    """Its answers do not depend on the number of threads."""

    device = "CPU"

    def __init__(self, model: bytes, threads: int = 1) -> None:
        core = openvino().Core()
        graph = cut(core.read_model(model))
        if platform.machine().lower() in ("x86_64", "amd64"):  # on Arm, 8 bits gain little
            _quantise(graph, json.loads(RANGES.read_text()))
        options = {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
        self._request = core.compile_model(graph, "CPU", options).create_infer_request()
        self._lock = threading.Lock()

    def infer(self, rgb: Array, state: Sequence[Array]) -> Inference:
        inputs = [one[None] for one in (rgb, *(state or blank_state(rgb.shape)))]
        with self._lock:
            outputs = self._request.infer(inputs, share_inputs=True).to_tuple()
        alpha, guide, *state = (output[0] for output in outputs)
        return Inference(alpha[0], guide, state)


def openvino() -> Any:
    # Its model converter, which it would import too, reports each import to its makers.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino.opset13

    return openvino


def blank_state(shape: tuple[int, ...]) -> list[Array]:
    return [
        np.zeros((shape[0] >> level, shape[1] >> level, channels), np.float32)
        for level, channels in enumerate(STATE_CHANNELS, 1)
    ]


def cut(whole: Any) -> Any:
    """From RGB of any size and the state to alpha, the guided filter and the new state."""
    ops = openvino().opset13
    named = {
        name: output
        for node in whole.get_ops()
        for output in node.outputs()
        for name in output.names
    }
    # Channels come last, as its convolutions have them, so that nothing is reordered.
    inputs = [ops.parameter([1, -1, -1, channels], np.float32) for channels in (3, *STATE_CHANNELS)]
    for name, source in zip((REDUCED, "r1i", "r2i", "r3i", "r4i"), inputs, strict=True):
        _replace(named[name], ops.transpose(source, [0, 3, 1, 2]))
    # Spelt as one operator, an activation is fused into the convolution before it.
    for node in whole.get_ordered_ops():
        if node.get_type_name() == "HardSigmoid":
            source, (product,) = node.input_value(0), node.output(0).get_target_inputs()
            if source in product.get_node().input_values():
                _replace(product.get_node().output(0), ops.hswish(source))
            else:
                _replace(node.output(0), ops.hsigmoid(source))
    alpha = ops.clamp(named[ALPHA], 0, 1)
    guide = ops.concat([ops.gather(named[name], [3], 1) for name in (SLOPES, OFFSETS)], 1)
    state = [ops.transpose(named[f"r{n}o"], [0, 2, 3, 1]) for n in range(1, 5)]
    return openvino().Model([node.output(0) for node in (alpha, guide, *state)], inputs)


def _replace(output: Any, node: Any) -> None:
    for reader in output.get_target_inputs():
        reader.replace_source_output(node.output(0))


def dense_convolutions(model: Any) -> list[Any]:
    """But for the first, whose three channels are too few to gain."""
    nodes = (node for node in model.get_ordered_ops() if node.get_type_name() == "Convolution")
    return [node for node in nodes if node.input(1).get_shape()[2] == 3][1:]


def _quantise(model: Any, ranges: dict[str, list[float]]) -> None:
    ops = openvino().opset13
    for node in dense_convolutions(model):
        low, high = map(np.float32, ranges[node.friendly_name])
        largest = abs(node.input_value(1).get_node().data).max((1, 2, 3), keepdims=True)
        for port, span, levels in (0, (low, high), 256), (1, (-largest, largest), 255):
            rounded = ops.fake_quantize(node.input_value(port), *span, *span, levels)
            node.input(port).replace_source_output(rounded.output(0))
