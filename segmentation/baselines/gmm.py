"""Gaussian mixtures, from "Foreground object segmentation in RGB-D data implemented on GPU"."""

import numpy as np

from gpu_kernels import mixtures
from gpu_kernels.backend import Array, Backend, tile_shape
from gpu_kernels.subtraction import Update
from segmentation.baselines.subtraction import Subtraction

COLOR_COMPONENTS, DEPTH_COMPONENTS = 7, 3
DEPTH_DEVIATION = 0.4  # of colour's


class Mixtures:
    def __init__(self, backend: Backend, shape: tuple[int, int], of_depth: bool) -> None:
        count = DEPTH_COMPONENTS if of_depth else COLOR_COMPONENTS
        self._backend, self._deviation = backend, DEPTH_DEVIATION if of_depth else 1.0
        self._model = backend.zeros((count, mixtures.FIELDS, *shape))
        # Most pixels need one component, so the others are read only in the tiles that have them.
        self._used = backend.zeros((count, *tile_shape(shape)), np.uint8)
        self._odds = backend.zeros(shape)

    def judge(self, samples: Array) -> Array:
        run, model, odds = self._backend.run, self._model, self._odds
        run(mixtures.first_density, odds.shape, samples, model, odds)
        for k in range(1, len(model)):
            run(mixtures.add_density, odds.shape, samples, model, k, odds, tiles=self._used[k])
        return odds

    def learn(self, samples: Array, update: Update, parameters: dict[str, float]) -> None:
        own = (self._deviation * parameters["deviation"]) ** 2, parameters["rate"]
        update.apply(
            self._backend, mixtures.learn_mixture, samples, self._model, self._used, own=own
        )


class Gmm(Subtraction):
    model = Mixtures
