"""Robust Video Matting, cut short and in 8 bits or as kernels, against the published file."""

from itertools import islice

import cv2
import numpy as np
import pytest

from app.networks import rvm, weights
from app.settings import Settings
from app.sources.demo import Demo
from gpu_kernels.cpu import HOST

SIZE = 160, 128


@pytest.fixture(scope="module")
def model(models):
    return weights.fetch(weights.RVM, models)


@pytest.fixture(scope="module")
def pictures():
    frames = islice(Demo("demo", Settings(size=SIZE)).frames(), 0, 30, 10)
    return [cv2.resize(frame.color, SIZE) / np.float32(255) for frame in frames]


@pytest.fixture(scope="module")
def published(model, pictures):
    """Its alphas, with the first picture shown twice."""
    core = rvm.openvino().Core()
    whole = core.compile_model(core.read_model(model), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    feed, alphas = {f"r{n}i": np.zeros((1, 1, 1, 1), np.float32) for n in range(1, 5)}, []
    for rgb in pictures[0], *pictures:
        given = {"src": rgb.transpose(2, 0, 1)[None], "downsample_ratio": np.float32([1])}
        outputs = whole(feed | given)
        feed = {name: outputs[f"{name[:2]}o"] for name in feed}
        alphas.append(outputs["pha"][0, 0])
    return alphas[1:]


def kernels(model):
    return pytest.importorskip("app.networks.rvm_kernels").RvmKernels(model, HOST)


@pytest.mark.parametrize(("runtime", "within"), [(rvm.Rvm, 0.004), (kernels, 1e-4)])
def test_the_guided_filter_gives_the_published_alpha(runtime, within, model, pictures, published):
    network = runtime(model)
    for _ in range(2):  # a restart forgets all
        state = network.infer(pictures[0], []).state
        for rgb, expected in zip(pictures, published, strict=True):
            alpha, (slope, offset), state = network.infer(rgb, state)
            assert 0.1 < expected.mean() < 0.5
            assert abs((slope * rgb.mean(2) + offset).clip(0, 1) - expected).mean() < within
            assert abs(alpha - expected).mean() < 0.01


def test_more_threads_give_the_same_answer(model, pictures):
    one, two = (rvm.Rvm(model, threads).infer(pictures[0], []) for threads in (1, 2))
    assert np.array_equal(one.guide, two.guide)
