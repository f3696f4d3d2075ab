"""Robust Video Matting on the CPU, with OpenVINO.

It stops short of enlarging its guided filter to the whole frame: the matting kernels do that, along
the outline alone.
"""

import platform
import threading
from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from app.networks.rvm_graph import Graph, openvino
from gpu_kernels.backend import Array
from segmentation.person.networks import Inference, state_shapes

SPANS = files(__package__) / "rvm_spans.npz"


class Rvm:
    """Its answers do not depend on the number of threads."""

    device = "CPU"

    def __init__(self, model: bytes, threads: int = 1) -> None:
        options: dict[str, object] = {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
        spans = None
        if platform.machine().lower() in ("x86_64", "amd64"):  # on Arm, 8 bits gain little
            options["INFERENCE_PRECISION_HINT"] = "f32"  # for the layers that 8 bits would spoil
            with SPANS.open("rb") as file, np.load(file) as stored:
                spans = dict(stored)
        graph = Graph(model, spans)
        compiled = openvino().Core().compile_model(graph.model(*graph.outputs), "CPU", options)
        self._refiner = graph.refiner()
        self._request = compiled.create_infer_request()
        self._lock = threading.Lock()

    def infer(self, rgb: Array, state: Sequence[Array]) -> Inference:
        inputs = [one[None] for one in (rgb, *(state or blank_state(rgb.shape)))]
        with self._lock:  # the outputs are the request's own memory
            outputs = self._request.infer(inputs, share_inputs=True, share_outputs=True)
            answer, hidden, *state = (output[0] for output in outputs.to_tuple())
            alpha, guide = self._refiner.guide(rgb, answer, hidden)
            return Inference(alpha, guide, [one.copy() for one in state])


def blank_state(shape: tuple[int, ...]) -> list[Array]:
    return [np.zeros(maps, np.float32) for maps in state_shapes(shape)]
