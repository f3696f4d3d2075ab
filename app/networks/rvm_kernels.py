"""Robust Video Matting as kernels, for a GPU. There it is quick enough to see every frame."""

from concurrent.futures import Future
from typing import Any

import onnx

from app.networks.graph import Graph
from app.networks.rvm import ALPHA, OFFSETS, REDUCED, SLOPES, STATE_CHANNELS
from gpu_kernels import layers
from gpu_kernels.backend import Array, Backend
from segmentation.person.networks import Answer


class Plan:
    """The launches and the memory for one stream of pictures."""

    def __init__(self, model: Any, backend: Backend, shape: tuple[int, ...]) -> None:
        graph = Graph(model.graph, backend)
        picture = graph.known[REDUCED] = graph.blank(3, *shape)
        states = {
            level: graph.blank(channels, shape[0] >> level, shape[1] >> level)
            for level, channels in enumerate(STATE_CHANNELS, 1)
        }
        graph.known |= {f"r{level}i": state for level, state in states.items()}
        alpha = graph.copy(graph[ALPHA], graph.blank(1, *shape), layers.UNIT_CLIP)
        guide = graph.blank(2, *shape)
        for place, name in enumerate((SLOPES, OFFSETS)):
            graph.copy(graph[name].channels(3, 1), guide.channels(place, 1))
        for level, state in states.items():
            graph.copy(graph[f"r{level}o"], state)
        self.step, graph.launches = backend.program(graph.launches), []
        for state in states.values():
            graph.copy(graph.blank(len(state.values), state.rows, state.columns), state)
        self.forget = backend.program(graph.launches)
        self.picture, self.alpha = picture.values, alpha.values.reshape(*shape)
        self.guide = guide.values.reshape(2, *shape)


class RvmKernels:
    period_s = 1e-3

    def __init__(self, model: bytes) -> None:
        self._model = onnx.load_from_string(model)

    def ask(self, backend: Backend, rgb: Array, state: object, restart: bool) -> Future[Answer]:
        plan = state if isinstance(state, Plan) else Plan(self._model, backend, rgb.shape[:2])
        backend.run(layers.to_planes, plan.picture.shape, rgb.reshape(-1, 3), plan.picture)
        if restart:  # its first answer is poorer than its second
            plan.forget()
            plan.step()
        plan.step()
        answer = Future[Answer]()
        answer.set_result(Answer(backend.download(plan.alpha)[0], plan.guide, plan))
        return answer
