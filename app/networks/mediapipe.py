"""MediaPipe's networks, on LiteRT."""

import threading

from app.stderr import hushed
from gpu_kernels.backend import Array


class LiteNetwork:
    def __init__(self, model: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(model_content=model, num_threads=1)
        with hushed():  # LiteRT announces its delegate, and has no setting to stop it
            self._interpreter.allocate_tensors()
        self._lock = threading.Lock()
        (source,) = self._interpreter.get_input_details()
        self._input = source["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.input_shape = int(source["shape"][1]), int(source["shape"][2])

    def __call__(self, rgb: Array) -> list[Array]:
        with self._lock:
            self._interpreter.set_tensor(self._input, rgb[None])
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(output)[0] for output in self._outputs]
