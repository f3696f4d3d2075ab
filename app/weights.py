"""The networks' weights: finding, checking, downloading and loading them."""

from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from gpu_kernels.backend import Array
from segmentation.networks import Networks


class LiteNetwork:
    def __init__(self, path: Path) -> None:
        self._interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        self._interpreter.allocate_tensors()
        (source,) = self._interpreter.get_input_details()
        self._input = source["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.input_shape = int(source["shape"][1]), int(source["shape"][2])

    def __call__(self, rgb: Array) -> list[Array]:
        self._interpreter.set_tensor(self._input, rgb[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


def load_networks(folder: Path) -> Networks:
    return Networks(
        LiteNetwork(folder / "selfie_segmentation_landscape.tflite"),
        LiteNetwork(folder / "face_detection_short_range.tflite"),
    )
