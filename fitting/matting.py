"""Fits the matting's perceptrons: python -m fitting.matting SHARED CASTS [STAGE...]

It runs the product on the training clips and on the casts from `fitting.casts`, records what each
perceptron is shown, and fits it to the truth. The quads see the cells' result, so they go second.
"""

import pickle
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import cv2
import numpy as np

from app.networks import fetch_networks
from fitting.descent import descend, first_layers
from fitting.takes import Take
from gpu_kernels.cpu import HOST
from gpu_kernels.fields import ZONE, between_cells, field
from gpu_kernels.matting import features as quad_features
from gpu_kernels.perceptron import UNITS
from segmentation.matting import coarse, perceptrons
from segmentation.matting.fine import MOST_CORRECTION
from segmentation.matting.perceptrons import Prior, Stage
from segmentation.person.detector import Detector
from segmentation.segmenter import Segmenter
from segmentation.tuning import Tuning

SIZES = {"cells": (coarse.FEATURES, 24, 12, 2), "quads": (UNITS, UNITS, 2)}
SAMPLES = 12_000  # from each take, on average
REAL_TAKES = 3  # of each real clip: there are few, and they matter most
GROSS_ERROR = 0.03  # of a frame: it lacks a whole limb, which is not the matting's to mend
SMOOTH, SQUARED = 0.01, 0.25  # the loss is the absolute error, rounded off, plus some of its square


def record_quad(y, x, evidence, fields, recorded, step, noise):
    row = between_cells(y, step, fields.shape[1])
    seen = quad_features(evidence, fields, row, y, x, noise)
    for n in range(UNITS):
        recorded[y, x, n] = seen[n]
    recorded[y, x, UNITS] = field(fields, ZONE, row, x)


class Recorder:
    """Runs one take with one prior."""

    def __init__(self, take, prior, networks, random):
        self.segmenter, self.features, self.targets, self.errors = Segmenter(HOST), [], [], []
        self._networks = networks
        scanned = not take.is_real and random.random() < 0.25
        use_depth = random.random() < (0.55 if prior != "silhouette" else 0.5 if scanned else 1)
        self._tuning = Tuning(use_depth=use_depth, use_model=prior != "silhouette")
        self.segmenter.use_scan(take.scan() if scanned else [])

    def take(self, frame, detection, truth, stage, keep):
        detection = detection and detection._replace(networks=self._networks)
        matte = self.segmenter.finish(frame, detection, self._tuning)
        alpha = matte.alpha[: frame.size[1], : frame.size[0]]
        error = abs(alpha / np.float32(255) - truth).mean() if keep else 1
        if error < GROSS_ERROR and matte.speaker.any():
            features, targets = (self._cells if stage == "cells" else self._quads)(truth)
            self.features.append(features.astype(np.float16))
            self.targets.append(targets.astype(np.float16))
            self.errors.append(error)

    def _cells(self, truth):
        stage = self.segmenter.refiner.coarse
        planes = np.dstack([truth, (truth > 0.1) & (truth < 0.9)]).astype(np.float32)
        cells = cv2.resize(planes, stage.alpha.shape[::-1], interpolation=cv2.INTER_AREA)
        return stage.features.T, cells[*stage.band.T]

    def _quads(self, truth):
        fine = self.segmenter.refiner.fine
        recorded = np.zeros((*fine.decider.shape, UNITS + 1), np.float32)
        given = fine.evidence, fine.fields, recorded, fine.step, fine.noise
        HOST.run(record_quad, recorded.shape, *given, tiles=fine.crossed)
        in_zone = abs(recorded[..., UNITS] - 0.5) < 0.495
        quads = cv2.resize(truth, recorded.shape[1::-1], interpolation=cv2.INTER_AREA)
        return recorded[in_zone, :UNITS], quads[in_zone, None]


@cache
def networks(shared):
    return fetch_networks(shared / "data/models")


def detections(shared, frames, path):
    """For each prior. Both stages see the same, so they are kept at `path`."""
    if not path.exists():
        found = {"silhouette": [None] * len(frames)}
        for prior, matting in ("matting", networks(shared).matting), ("selfie", None):
            detector, chosen = Detector(frames[0].size), replace(networks(shared), matting=matting)
            found[prior] = [detector.detect(one, chosen)._replace(networks=None) for one in frames]
        path.write_bytes(pickle.dumps(found))
    return pickle.loads(path.read_bytes())


def record(shared, scratch, stage, numbered_clip):
    """Samples for each prior. A take with little error gives more: errors count as ratios."""
    cv2.setNumThreads(1)
    number, clip = numbered_clip
    take = Take(clip, np.random.default_rng(number))
    frames, truths = zip(*take.frames(), strict=True)
    found = detections(shared, frames, Path(scratch, str(number)))
    random = np.random.default_rng([number, *SIZES[stage]])
    priors = get_args(Prior)[: 2 if take.is_real else 3]
    recorders = {prior: Recorder(take, prior, networks(shared), random) for prior in priors}
    for prior, recorder in recorders.items():
        for n, (frame, truth) in enumerate(zip(frames, truths, strict=True)):
            recorder.take(frame, found[prior][n], truth, stage, keep=n % 4 == 1)
    samples = {}
    for prior, recorder in recorders.items():
        if recorder.errors:
            features, targets = np.vstack(recorder.features), np.vstack(recorder.targets)
            share = len(recorder.errors) / 10 * (0.005 / np.mean(recorder.errors)) ** 0.5
            chosen = random.integers(len(features), size=int(SAMPLES * share))
            samples[prior] = features[chosen], targets[chosen]
    return samples


def loss_slope(error):
    return error / np.sqrt(error**2 + SMOOTH**2) + 2 * SQUARED * error


def cells_slope(features, outputs, targets):
    errors = np.clip([features[0] + outputs[0], outputs[1]], 0, 1) - targets
    return np.array([loss_slope(errors[0]), 2 * errors[1]])


def quads_slope(features, outputs, targets):
    """Follows `gpu_kernels.matting.decide`."""
    prior, steepness = features[0], 1 / (1 + abs(outputs[1]))
    says, by_color = 0.5 + outputs[0], features[1] + MOST_CORRECTION * outputs[1] * steepness
    share, lean = np.clip(says, 0, 1), np.clip(by_color, 0, 1) - prior
    slope = loss_slope(prior + share * lean - targets[0])
    on_color = through_clamp(slope * (share + 0.02), by_color) * MOST_CORRECTION * steepness**2
    return np.array([through_clamp(slope * lean, says), on_color])


def through_clamp(slope, value):
    """Beyond 0 or 1 there is no slope, but some is let through that leads back."""
    beyond = value - np.clip(value, 0, 1)
    return slope * np.where(beyond == 0, 1, 0.25 * (slope * beyond > 0))


def fit(stage, samples):
    features, targets = map(np.vstack, zip(*samples, strict=True))
    return descend(
        SIZES[stage], features, targets, cells_slope if stage == "cells" else quads_slope
    )


def store(stage, fitted):
    path = Path(str(perceptrons.WEIGHTS))
    stored = dict(np.load(path)) if path.exists() else {}
    for prior, layers in zip(get_args(Prior), fitted, strict=True):
        stored = {name: kept for name, kept in stored.items() if f"{prior} {stage}" not in name}
        stored |= {f"{prior} {stage} {n}": layer for n, layer in enumerate(layers)}
    np.savez(path, **stored)


def main(shared, casts, *stages):
    shared, stages = Path(shared), stages or get_args(Stage)
    clips = sorted(Path(casts).glob("*/")) + REAL_TAKES * sorted(
        shared.glob("data/training/clips/*")
    )
    for stage in stages:
        store(stage, [first_layers(SIZES[stage])] * 3)
    scratch = TemporaryDirectory()
    for stage in stages:
        samples = defaultdict(list)
        with ProcessPoolExecutor(2) as pool:
            for recorded in pool.map(
                partial(record, shared, scratch.name, stage), enumerate(clips)
            ):
                for prior, pair in recorded.items():
                    samples[prior].append(pair)
            store(stage, list(pool.map(partial(fit, stage), map(samples.get, get_args(Prior)))))
        print(f"Fitted the {stage}.", flush=True)
    scratch.cleanup()


if __name__ == "__main__":
    main(*sys.argv[1:])
