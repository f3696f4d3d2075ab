"""Fits a perceptron by gradient descent."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from gpu_kernels.backend import Array
from segmentation.matting.perceptrons import Layers, forward

BATCH, STEPS, RATE, DECAY = 2048, 20_000, 4e-3, 1e-2

# From a batch's features, outputs and targets to the loss's slope at each output.
Slope = Callable[[Array, Array, Array], Array]


def first_layers(sizes: tuple[int, ...]) -> Layers:
    """Random, but for the last layer, so that its outputs start at 0."""
    random = np.random.default_rng(0)
    layers = [random.normal(0, (2 / n) ** 0.5, (units, n + 1)) for n, units in pairwise(sizes)]
    layers[-1] *= 0
    return [layer.astype(np.float32) for layer in layers]


def descend(sizes: tuple[int, ...], features: Array, targets: Array, slope: Slope) -> Layers:
    """AdamW. `features` and `targets` have a row for each sample."""
    layers, random = first_layers(sizes), np.random.default_rng(0)
    mean, deviation = features[::7].mean(0, np.float32), features[::7].std(0, np.float32) + 0.05
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    order = random.permutation(len(features))
    features, targets = features[order], targets[order]
    for step in range(1, STEPS + 1):
        start = random.integers(len(features) - BATCH)
        batch = features[start : start + BATCH].astype(np.float32)
        *inputs, outputs = forward(layers, ((batch - mean) / deviation).T)
        error = slope(batch.T, outputs, targets[start : start + BATCH].T.astype(np.float32))
        rate = RATE * min(step / 300, (1 + np.cos(np.pi * step / STEPS)) / 2)
        for layer, value, (first, second) in zip(
            layers[::-1], inputs[::-1], moments[::-1], strict=True
        ):
            gradient = np.column_stack([error @ value.T, error.sum(1)]) / BATCH
            error = (layer[:, :-1].T @ error) * (value > 0)
            first += 0.1 * (gradient - first)
            second += 0.005 * (gradient**2 - second)
            layer -= float(rate) * (
                first / (np.sqrt(second / (1 - 0.995**step)) + 1e-8) + DECAY * layer
            )
    layers[0][:, :-1] /= deviation
    layers[0][:, -1] -= layers[0][:, :-1] @ mean
    return layers
