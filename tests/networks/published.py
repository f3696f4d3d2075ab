"""Compares a runtime of Robust Video Matting with the published file, on ONNX Runtime's CPU."""

from itertools import islice

import cv2
import numpy as np

from app.networks.webgpu import onnxruntime
from app.settings import Settings
from app.sources.demo import Demo

SIZE = 160, 128
CPU_ERROR, GPU_ERROR = 0.004, 1e-4  # the CPU has 8 bits


def pictures(size=SIZE):
    frames = islice(Demo("demo", Settings(size=size)).frames(), 0, 30, 10)
    return [cv2.resize(frame.color, size) / np.float32(255) for frame in frames]


def published(model, rgbs):
    """Its alphas, with the first picture shown twice."""
    whole = onnxruntime().InferenceSession(model, providers=["CPUExecutionProvider"])
    state, alphas = [np.zeros((1, 1, 1, 1), np.float32)] * 4, []
    for rgb in rgbs[0], *rgbs:
        feed = {"src": rgb.transpose(2, 0, 1)[None], "downsample_ratio": np.float32([1])}
        feed |= {f"r{n}i": one for n, one in enumerate(state, 1)}
        alpha, *state = whole.run(["pha", "r1o", "r2o", "r3o", "r4o"], feed)
        alphas.append(alpha[0, 0])
    return alphas[1:]


def error_of(network, model, size=SIZE):
    """The mean error of the guided alpha, in the worst of three pictures."""
    rgbs, errors = pictures(size), []
    state = network.infer(rgbs[0], []).state
    for rgb, expected in zip(rgbs, published(model, rgbs), strict=True):
        alpha, (slope, offset), state = network.infer(rgb, state)
        assert 0.1 < expected.mean() < 0.5
        guided = (slope * rgb.mean(2) + offset).clip(0, 1)
        errors += [abs(guided - expected).mean(), float(abs(alpha - expected).mean() >= 0.01)]
    return np.max(errors)
