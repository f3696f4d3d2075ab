"""Robust Video Matting as kernels, for a GPU."""

from typing import Any

import onnx

from app.networks.graph import Graph
from app.networks.rvm import ALPHA, OFFSETS, REDUCED, SLOPES, blank_state
from gpu_kernels import layers
from gpu_kernels.backend import Array, Backend
from segmentation.person.networks import Inference


class Plan:
    """The launches and the memory for pictures of one shape."""

    def __init__(self, model: Any, backend: Backend, shape: tuple[int, ...]) -> None:
        graph = Graph(model.graph, backend)
        inputs = [graph.blank(3, *shape)]
        inputs += [graph.blank(one.shape[2], *one.shape[:2]) for one in blank_state(shape)]
        graph.known |= dict(zip((REDUCED, "r1i", "r2i", "r3i", "r4i"), inputs, strict=True))
        alpha = graph.copy(graph[ALPHA], graph.blank(1, *shape), layers.UNIT_CLIP)
        guide = graph.blank(2, *shape)
        for place, name in enumerate((SLOPES, OFFSETS)):
            graph.copy(graph[name].channels(3, 1), guide.channels(place, 1))
        for level, state in enumerate(inputs[1:], 1):
            graph.copy(graph[f"r{level}o"], state)
        self.step = backend.program(graph.launches)
        self.inputs = [one.values for one in inputs]
        self.outputs = [alpha.values, guide.values, *self.inputs[1:]]


class RvmKernels:
    def __init__(self, model: bytes, backend: Backend) -> None:
        self._model, self._backend = onnx.load_from_string(model), backend
        self._plans: dict[tuple[int, ...], Plan] = {}

    def infer(self, rgb: Array, state: list[Array]) -> Inference:
        backend, shape = self._backend, rgb.shape[:2]
        given = [rgb, *(state or blank_state(shape))]
        if shape not in self._plans:
            self._plans[shape] = Plan(self._model, backend, shape)
        plan = self._plans[shape]
        for number, (source, planes) in enumerate(zip(given, plan.inputs, strict=True)):
            pixels = backend.upload(f"input {number}", source.reshape(-1, source.shape[2]))
            backend.run(layers.to_planes, planes.shape, pixels, planes)
        plan.step()
        alpha, guide, *maps = (one.copy() for one in backend.download(*plan.outputs))
        state = [new.T.copy().reshape(old.shape) for new, old in zip(maps, given[1:], strict=True)]
        return Inference(alpha.reshape(shape), guide.reshape(2, *shape), state)
