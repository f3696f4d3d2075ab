"""Calibrates the matting network's 8-bit convolutions: python -m fitting.spans SHARED CASTS"""

import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from app.networks import rvm, weights
from app.networks.rvm_graph import Graph, openvino
from segmentation.grid import Window, grid_shape
from segmentation.person.crop import crop, input_shape, window_around
from segmentation.person.networks import BEST_PIXELS

REAL_TAKES, FRAMES = 4, 3  # of each real clip, and in each take
# SmoothQuant (Xiao et al., 2023): a channel with small weights gets coarser steps.
MIGRATION, HEADROOM = 0.75, 1.3


def take(clip, random):
    """A few frames in another light, as the network would be shown them."""
    paths = sorted((clip / "color").iterdir())
    paths = paths[random.integers(len(paths) - 3 * FRAMES) :: 3][:FRAMES]
    truth = cv2.imread(str(clip / f"truth/{paths[0].stem}.png"), cv2.IMREAD_GRAYSCALE)
    person = np.uint8(cv2.resize(truth, grid_shape(truth.shape)[::-1]) > 127)
    window = random.choice([window_around, whole])(person, 0.15)
    shape = input_shape(window.columns / window.rows, BEST_PIXELS)
    light = np.diag(random.uniform(0.8, 1.2, 3) * random.choice([1, 1, 0.7, 0.4]))
    for path in paths:
        color = cv2.transform(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), light)
        yield crop(color, window, shape)[0]


def whole(person, margin):
    return Window(0, 0, *person.shape)


def measure(graph, takes):
    """For each tensor, the largest size of each channel, and whether any value is negative."""
    core = openvino().Core()
    probes = graph.model(*graph.rounded.values())
    compiled = core.compile_model(probes, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    largest, is_signed = defaultdict(float), defaultdict(bool)
    for pictures in takes:
        state = [one[None] for one in rvm.blank_state(pictures[0].shape)]
        for rgb in pictures:
            outputs = compiled([rgb[None], *state]).to_tuple()
            state = outputs[len(graph.rounded) :]
            for name, values in zip(graph.rounded, outputs, strict=False):
                largest[name] = np.maximum(largest[name], abs(values).max((0, 2, 3)))
                is_signed[name] |= values.min() < 0
    return largest, is_signed


def smoothed(largest, kernels):
    """Each channel's span, widened so that the weights are rounded no worse than the values."""
    largest = np.maximum(largest, largest.max() / 100)
    kernels = abs(kernels[:, : len(largest)])
    kernels /= (kernels * largest[:, None, None]).max((1, 2, 3), keepdims=True)
    sizes = np.sqrt(np.nanmean(kernels**2, (0, 2, 3)))
    spans = largest**MIGRATION / np.maximum(sizes, sizes.max() / 100) ** (1 - MIGRATION)
    return np.maximum(spans * np.percentile(largest / spans, 90), largest)


def main(shared: Path, casts: Path) -> None:
    graph = Graph(weights.fetch(weights.RVM, shared / "data/models"), None)
    clips = REAL_TAKES * sorted(shared.glob("data/training/clips/*")) + sorted(casts.glob("*/"))
    random = np.random.default_rng(0)
    largest, is_signed = measure(graph, (list(take(clip, random)) for clip in clips))
    spans = {}
    for layer, parts in groupby(largest, lambda name: int(name.partition(".")[0])):
        names = list(parts)
        joined = smoothed(np.concatenate([largest[name] for name in names]), graph.layer(layer)[0])
        for name in names:
            span, joined = np.split(joined, [len(largest[name])])
            spans[name] = np.float16(HEADROOM * span * (-1 if is_signed[name] else 1))
    np.savez_compressed(str(rvm.SPANS), **spans)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
