"""Robust Video Matting (Lin et al., 2022), rebuilt from the published file to suit a processor.

The weights are the same, but no step is left that only copies, and most convolutions are in 8 bits.
`fitting/spans.py` measures the span of each of their channels.
"""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from app.networks.rvm_refiner import GREY, Refiner
from gpu_kernels.backend import Array
from segmentation.person.networks import STATE_CHANNELS

Node = Any  # of OpenVINO's graph
# The published file numbers its tensors and its convolutions.
REDUCED, BYPASS, BOTTLENECK = "389", "605", "606"
BOTTLENECK_GRU, OUTPUT_BLOCK, PROJECTION = (176, 181), (290, 292), 294
REFINER, BOX = (312, 314, 316), "refiner.box_filter.weight"
EXACT_CHANNELS = 16 + 3  # of the last block's skips
FIRST_IN_8_BITS = 61  # the encoder's earlier layers lose too much, and gain little


class Block(NamedTuple):
    skips: tuple[str, str]  # the encoder's maps, and the picture at their size
    convolution: int
    gru: tuple[int, int]  # the gates, and the candidate


BLOCKS = (
    Block(("464", "604"), 200, (206, 211)),
    Block(("420", "603"), 230, (236, 241)),
    Block(("403", "602"), 260, (266, 271)),
)


def openvino() -> Any:
    # Its model converter, which it would import too, reports each import to its makers.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino.opset13

    return openvino


class Graph:
    """Without `spans`, all is in floating point."""

    def __init__(self, model: bytes, spans: Mapping[str, Array] | None) -> None:
        self._ops = ops = openvino().opset13
        self._spans = spans
        self.rounded: dict[str, Node] = {}  # what has a span, or could have
        nodes = openvino().Core().read_model(model).get_ordered_ops()
        self._nodes = {node.friendly_name: node for node in nodes}
        self._named = {name: out for node in nodes for out in node.outputs() for name in out.names}
        rgb = ops.parameter([1, -1, -1, 3], np.float32)
        state = [ops.parameter([1, channels, -1, -1], np.float32) for channels in STATE_CHANNELS]
        self._inputs, self._rgb = [rgb, *state], ops.transpose(rgb, [0, 3, 1, 2])
        _replace(self._named[REDUCED], self._rgb)
        self._fuse_activations(nodes)
        self._round_encoder()
        features, self._state = self._decode(state)
        self.outputs = self._output_block(features)

    def model(self, *outputs: Node) -> Any:
        """From RGB and the state to these and the new state."""
        results = [self._ops.result(one) for one in (*outputs, *self._state)]
        return openvino().Model(results, self._inputs)

    def refiner(self) -> Refiner:
        box = self._named[BOX].get_node().data[:, 0].transpose(1, 2, 0).copy()
        layers = [np.column_stack([w[..., 0, 0], b]) for w, b in map(self.layer, REFINER)]
        return Refiner(box, [*layers[:-1], layers[-1][GREY:]])

    def _output_block(self, features: list[Node]) -> tuple[Node, Node]:
        """Return the three colours and alpha, and the hidden maps that they are made from."""
        parts = [self._enlarged(features), self._rgb]
        for number in OUTPUT_BLOCK:
            source = self._joined(str(number), parts)
            parts = [self._ops.relu(self._convolve(*source, *self.layer(number)))]
        return self._convolve(parts[0], None, *self.layer(PROJECTION)), parts[0]

    def _enlarged(self, parts: list[Node]) -> Node:
        maps, twice = self._ops.concat(parts, 1), np.full(2, 2, np.float32)
        return self._ops.interpolate(maps, twice, "linear_onnx", "scales", axes=[2, 3])

    def _fuse_activations(self, nodes: list[Node]) -> None:
        """Spelt as one operator, an activation is done by the convolution before it."""
        for node in nodes:
            if node.get_type_name() == "HardSigmoid":
                source, (product,) = node.input_value(0), node.output(0).get_target_inputs()
                if source in product.get_node().input_values():
                    _replace(product.get_node().output(0), self._ops.hswish(source))
                else:
                    _replace(node.output(0), self._ops.hsigmoid(source))

    def _round_encoder(self) -> None:
        for number in range(FIRST_IN_8_BITS, BOTTLENECK_GRU[0]):
            node = self._nodes.get(f"Conv_{number}/WithoutBiases")
            if node and node.get_type_name() == "Convolution" and not _is_pooled(node):
                source, units = self._joined(str(number), [node.input_value(0)])
                weights = self._weights(self.layer(number)[0], units)
                node.input(0).replace_source_output(source.output(0))
                node.input(1).replace_source_output(weights.output(0))

    def _decode(self, state: list[Node]) -> tuple[list[Node], list[Node]]:
        """Return the two halves of the last block's features, and the new state."""
        ops, named = self._ops, self._named
        features = [named[BYPASS], self._gru(named[BOTTLENECK], state.pop(), *BOTTLENECK_GRU)]
        new_state = [features[1]]
        for block in BLOCKS:
            parts, skipped = [self._enlarged(features)], [named[one] for one in block.skips]
            if block is BLOCKS[-1]:  # the encoder's first maps have too wide a range for 8 bits
                halves = self._halves(parts, block.convolution, ops.concat(skipped, 1))
            else:
                halves = self._halves(parts + skipped, block.convolution)
            bypass, fresh = map(ops.relu, halves)
            features = [bypass, self._gru(fresh, state.pop(), *block.gru)]
            new_state.insert(0, features[1])
        return features, new_state

    def _gru(self, fresh: Node, last: Node, gates: int, candidate: int) -> Node:
        ops = self._ops
        reset, update = map(ops.sigmoid, self._halves([fresh, last], gates))
        source = self._joined(str(candidate), [fresh, ops.multiply(reset, last)])
        new = ops.tanh(self._convolve(*source, *self.layer(candidate)))
        return ops.add(last, ops.multiply(update, ops.subtract(new, last)))

    def _halves(self, parts: list[Node], number: int, exact: Node = None) -> list[Node]:
        """Two convolutions are quicker than one that is then split. `exact` is not rounded."""
        source, halves = self._joined(str(number), parts), []
        channels = None if exact is None else -EXACT_CHANNELS
        for weights, biases in zip(*(np.split(one, 2) for one in self.layer(number)), strict=True):
            sums = self._convolve(*source, weights[:, :channels], biases)
            if exact is not None:
                rest = self._convolve(exact, None, weights[:, channels:], 0 * biases)
                sums = self._ops.add(sums, rest)
            halves.append(sums)
        return halves

    def layer(self, number: int) -> tuple[Array, Array]:
        """Its weights and its biases."""
        weights = self._nodes[f"Conv_{number}/WithoutBiases"].input_value(1).get_node()
        readers = self._nodes[f"Conv_{number}/WithoutBiases"].output(0).get_target_inputs()
        (add,) = (one.get_node() for one in readers if one.get_node().get_type_name() == "Add")
        biases = add.input_value(1).get_node()
        while biases.get_type_name() != "Constant":
            biases = biases.input_value(0).get_node()
        return weights.data, biases.data.reshape(-1)

    def _joined(self, name: str, parts: list[Node]) -> tuple[Node, Array | None]:
        """Their channels as one tensor. In 8 bits, with what a unit of each channel stands for."""
        ops = self._ops
        names = [f"{name}.{n}" for n in range(len(parts))]
        self.rounded |= dict(zip(names, parts, strict=True))
        if self._spans is None:
            return ops.concat(parts, 1), None
        spans = [self._spans[one].astype(np.float32) for one in names]
        # A span is negative if its values may be. Those are symmetric, which needs no zero point.
        low = np.float32(-128 / 127 if any(span[0] < 0 for span in spans) else 0)
        highs = [abs(span).reshape(1, -1, 1, 1) for span in spans]
        rounded = [
            ops.fake_quantize(part, low * high, high, low, np.float32(1), 256)
            for part, high in zip(parts, highs, strict=True)
        ]
        return ops.concat(rounded, 1) if len(parts) > 1 else rounded[0], np.hstack(highs)

    def _weights(self, weights: Array, units: Array | None) -> Node:
        if units is None:
            return self._ops.constant(np.ascontiguousarray(weights))
        weights = weights * units
        # Only 7 bits are used: without VNNI, a pair of products is summed in 16, and may overflow.
        most = 2 * abs(weights).max((1, 2, 3), keepdims=True) + np.float32(1e-9)
        return self._ops.fake_quantize(weights, -most, most, -most, most, 255)

    def _convolve(self, source: Node, units: Array | None, weights: Array, biases: Array) -> Node:
        ops, pads = self._ops, [weights.shape[2] // 2] * 2
        sums = ops.convolution(source, self._weights(weights, units), [1, 1], pads, pads, [1, 1])
        return ops.add(sums, biases.reshape(1, -1, 1, 1).copy())


def _replace(output: Any, node: Node) -> None:
    for reader in output.get_target_inputs():
        reader.replace_source_output(node.output(0))


def _is_pooled(node: Node) -> bool:
    """Whether it works on a single pixel, as in a squeeze-and-excitation."""
    return bool(node.get_input_partial_shape(0)[2].is_static)
