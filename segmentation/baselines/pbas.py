"""The pixel-based adaptive segmenter, from "Foreground object segmentation in RGB-D data
implemented on GPU". A sample's distance is the sum over Y, U and V; depth has samples of its own.
"""

import numpy as np

from gpu_kernels.backend import Array, Backend
from gpu_kernels.samples import SAMPLES, learn_samples, match_samples
from gpu_kernels.subtraction import Update
from segmentation.baselines.subtraction import Subtraction

DEPTH_RADIUS = 0.25  # of colour's


class Samples:
    def __init__(self, backend: Backend, shape: tuple[int, int], of_depth: bool) -> None:
        self._backend, self._radius = backend, DEPTH_RADIUS if of_depth else 1.0
        self._odds = backend.zeros(shape)
        self._model = (
            backend.zeros((shape[0], 3 * SAMPLES, shape[1]), np.uint8),
            backend.zeros((3, *shape)),
            backend.zeros(shape, np.uint8),
            self._odds,
        )

    def judge(self, samples: Array) -> Array:
        self._backend.run(match_samples, self._odds.shape, samples, *self._model)
        return self._odds

    def learn(self, samples: Array, update: Update, parameters: dict[str, float]) -> None:
        own = self._radius * parameters["radius"], parameters["scale"]
        update.apply(self._backend, learn_samples, samples, *self._model, own=own)


class Pbas(Subtraction):
    model = Samples
