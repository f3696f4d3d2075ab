"""Robust Video Matting (Lin et al., 2022) on one core, with OpenVINO.

The graph is cut short of its last step, which would enlarge a guided filter's coefficients to the
whole frame: the matting kernels do that, along the outline alone.
"""

import json
import sys
from concurrent.futures import Future
from importlib.resources import files
from typing import Any

import numpy as np

from gpu_kernels.backend import Array, Backend
from segmentation.person.networks import Answer

# The names of tensors in the published file: its reduced input, and what is read out.
REDUCED, ALPHA, SLOPES, OFFSETS = "389", "754", "777", "779"
STATE_CHANNELS = 16, 20, 40, 64
# The span of each dense 3x3 convolution's input, from `fitting/ranges.py`. They are two thirds of
# the work, and in 8 bits they change alpha by 0.001.
RANGES = files(__package__) / "rvm_ranges.json"


class Rvm:
    period_s = 0.15

    def __init__(self, model: bytes) -> None:
        self._model, self._core = model, openvino().Core()
        self._requests: dict[tuple[int, ...], Any] = {}

    def ask(self, backend: Backend, rgb: Array, state: object, restart: bool) -> Future[Answer]:
        answer = Future[Answer]()
        answer.set_result(self.answer(rgb, None if restart else state))
        return answer

    def answer(self, rgb: Array, state: Any) -> Answer:
        request = self.prepare(rgb.shape[:2])
        if state is None:  # its first answer is poorer than its second
            state = self.answer(rgb, blank_state(rgb.shape)).state
        alpha, guide, *state = request.infer([rgb[None], *state], share_inputs=True).to_tuple()
        return Answer(alpha[0, 0], guide[0], state)

    def prepare(self, shape: tuple[int, ...]) -> Any:
        """Compile it for inputs of this shape, once."""
        if shape not in self._requests:
            core = self._core
            model = cut(core.read_model(self._model), shape)
            _quantise(model, json.loads(RANGES.read_text()))
            options = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
            self._requests[shape] = core.compile_model(model, "CPU", options).create_infer_request()
        return self._requests[shape]


def openvino() -> Any:
    # Its model converter, which it would import too, reports each import to its makers.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino.opset13

    return openvino


def blank_state(shape: tuple[int, ...]) -> list[Array]:
    return [
        np.zeros((1, shape[0] >> level, shape[1] >> level, channels), np.float32)
        for level, channels in enumerate(STATE_CHANNELS, 1)
    ]


def cut(whole: Any, shape: tuple[int, ...]) -> Any:
    """From RGB and the state to alpha, the guided filter and the new state."""
    ops = openvino().opset13
    named = {
        name: output
        for node in whole.get_ops()
        for output in node.outputs()
        for name in output.names
    }
    blank = np.zeros((1, *shape, 3), np.float32), *blank_state(shape)
    # Channels come last, as its convolutions have them, so that nothing is reordered.
    inputs = [ops.parameter(one.shape, np.float32) for one in blank]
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
