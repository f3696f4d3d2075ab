"""Turns an ONNX graph into launches of the kernels in `gpu_kernels.layers`.

It knows the operators that Robust Video Matting has, as that network uses them. On a GPU, the
network then shares the frame, the stream and the CUDA graph with the other kernels.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from gpu_kernels import layers
from gpu_kernels.backend import Array, Backend, Kernel, Launch

ACTIVATIONS = {
    "Relu": layers.RELU,
    "Sigmoid": layers.SIGMOID,
    "Tanh": layers.TANH,
    "HardSigmoid": layers.HARD_SIGMOID,
}
ARITHMETIC = {
    "Add": layers.ADD,
    "Sub": layers.SUBTRACT,
    "Mul": layers.MULTIPLY,
    "Div": layers.DIVIDE,
}
PARTS = 32  # of a long sum


@dataclass(frozen=True)
class Tensor:
    values: Array  # channels x pixels, on the back end
    rows: int
    columns: int

    def channels(self, first: int, count: int) -> "Tensor":
        return Tensor(self.values[first : first + count], self.rows, self.columns)


class Graph:
    """Asking for a tensor adds the launches that make it."""

    def __init__(self, graph: Any, backend: Backend) -> None:
        self._backend, self.launches = backend, list[Launch]()
        self.known: dict[str, Tensor] = {}
        self._makers = {name: node for node in graph.node for name in node.output}
        self._readers = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node.op_type)
        self._weights = {one.name: numpy_helper.to_array(one) for one in graph.initializer}

    def blank(self, channels: int, rows: int, columns: int) -> Tensor:
        return Tensor(self._backend.zeros((channels, rows * columns)), rows, columns)

    def copy(self, source: Tensor, target: Tensor, activation: int = layers.IDENTITY) -> Tensor:
        self._launch(layers.activate, target, source.values, target.values, activation)
        return target

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.known:
            self.known[name] = self._make(self._makers[name], name)
        return self.known[name]

    def _make(self, node: Any, name: str) -> Tensor:
        kind, first = node.op_type, node.input and self._makers.get(node.input[0])
        if kind == "Constant":
            value = numpy_helper.to_array(node.attribute[0].t).reshape(-1, 1)
            return Tensor(self._backend.keep(value.astype(np.float32)), 1, 1)
        if kind == "Conv":
            return self._convolve(node, layers.IDENTITY)
        if first and first.op_type == "Conv":  # an activation is done by the layer before it
            readers = self._readers[node.input[0]]
            if kind in ACTIVATIONS and readers == [kind]:
                return self._convolve(first, ACTIVATIONS[kind])
            if kind == "Mul" and readers == ["HardSigmoid", "Mul"]:
                return self._convolve(first, layers.HARD_SWISH)
        source = self[node.input[0]]
        count, rows, columns = len(source.values), source.rows, source.columns
        if kind in ARITHMETIC:
            return self._combine(source, self[node.input[1]], ARITHMETIC[kind])
        match kind:
            case "Slice" | "Expand":  # they change nothing at sizes that are multiples of 16
                return source
            case "Split":
                sizes, place = _attribute(node, "split"), list(node.output).index(name)
                return source.channels(sum(sizes[:place]), sizes[place])
            case "Concat":
                return self._join([self[part] for part in node.input])
            case "GlobalAveragePool":
                parts = self._sum(source, PARTS, 1.0, layers.IDENTITY)
                return self._sum(parts, 1, 1 / (rows * columns), layers.IDENTITY)
            case "AveragePool":
                weights = np.full((count, 1, 2, 2), 0.25, np.float32)
                return self._window(source, weights, np.zeros(count), 2, 1, layers.IDENTITY)
            case "ReduceMean":
                weights = np.full((4, count, 1, 1), 1 / count, np.float32)
                return self._window(source, weights, np.zeros(4), 1, 1, layers.IDENTITY).channels(
                    0, 1
                )
            case "Resize":
                target = self.blank(count, 2 * rows, 2 * columns)
                self._launch(layers.enlarge, target, source.values, target.values, rows, columns)
                return target
        return self.copy(source, self.blank(count, rows, columns), ACTIVATIONS[kind])

    def _convolve(self, node: Any, activation: int) -> Tensor:
        source, weights = self[node.input[0]], self._weights[node.input[1]]
        biases = self._weights[node.input[2]] if len(node.input) > 2 else np.zeros(len(weights))
        spacing = _attribute(node, "strides")[0], _attribute(node, "dilations")[0]
        return self._window(source, weights, biases, *spacing, activation)

    def _window(
        self,
        source: Tensor,
        weights: Array,
        biases: Array,
        stride: int,
        dilation: int,
        activation: int,
    ) -> Tensor:
        count, inputs, side, _ = weights.shape
        rows = np.vstack([weights.transpose(2, 3, 1, 0).reshape(-1, count), biases])
        table = self._backend.keep(np.ascontiguousarray(rows, np.float32))
        if source.values.shape[1] == 1:
            parts = self.blank(count, 1, PARTS)
            self.launches.append(
                (layers.multiply_part, (PARTS, count), (source.values, table, parts.values))
            )
            return self._sum(parts, 1, 1.0, activation)
        target = self.blank(count, source.rows // stride, source.columns // stride)
        shape = source.rows, source.columns, target.columns, side, stride, dilation
        kernel, calls = (
            (layers.convolve, count // 4) if inputs > 1 else (layers.convolve_depthwise, count)
        )
        args = source.values, table, target.values, shape, activation
        self.launches.append((kernel, (calls, target.values.shape[1]), args))
        return target

    def _combine(self, a: Tensor, b: Tensor, how: int) -> Tensor:
        if a is b:  # the arrays of a launch may not overlap
            b = self._join([a])
        larger = max(a, b, key=lambda one: one.rows)
        target = self.blank(max(len(a.values), len(b.values)), larger.rows, larger.columns)
        self._launch(layers.combine, target, a.values, b.values, target.values, how)
        return target

    def _join(self, parts: list[Tensor]) -> Tensor:
        target, first = (
            self.blank(sum(len(p.values) for p in parts), parts[0].rows, parts[0].columns),
            0,
        )
        for part in parts:
            self.copy(part, target.channels(first, len(part.values)))
            first += len(part.values)
        return target

    def _sum(self, source: Tensor, columns: int, scale: float, activation: int) -> Tensor:
        target = self.blank(len(source.values), 1, columns)
        self._launch(layers.sum_columns, target, source.values, target.values, scale, activation)
        return target

    def _launch(self, kernel: Kernel, target: Tensor, *args: object) -> None:
        self.launches.append((kernel, target.values.shape, args))


def _attribute(node: Any, name: str) -> Any:
    return next(helper.get_attribute_value(one) for one in node.attribute if one.name == name)
