"""What each rule of `fusion` is worth: python -m benchmarks.rules RECORDINGS

It switches off one rule at a time, on each recording with truth in that folder. For each way of
running, it prints the change in the geometric mean of the alpha error, and the recording that
suffers most. A rule that changes nothing on a recording is not run on it again.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

import cv2
import numpy as np

from app.evaluation.trial import Labelled
from app.networks import fetch_networks
from gpu_kernels.cpu import HOST
from segmentation.person.detector import Detector
from segmentation.segmenter import Segmenter
from segmentation.tuning import Tuning

# Each is a function that returns a mask, or a flag for each region. Switched off, it finds nothing.
RULES = [
    f"segmentation.tracking.{name}"
    for name in (
        "bystanders.Bystanders.find",
        "occlusion.Occlusion.hidden",
        "furniture.is_room",
        "furniture.unchanged",
        "furniture.known",
        "furniture._unsure",
        "furniture._backrest",
        "furniture._desk",
        "silhouettes.entering",
        "verifier._is_coming_in",
        "limbs.find",
        "limbs._is_face",
        "held.Held._by_depth",
        "held._half_seen",
        "held._too_near",
        "held._has_moved_edges",
        "held._is_bare_arm",
        "in_hand.InHand.find",
        "in_hand._shadow",
    )
]
WAYS = {"best": (True, True), "best, webcam": (True, False), "light": (False, True)}
FLOOR = 0.1  # of an error: below it, ratios mean nothing


def error(frames, detections, truths, use_depth):
    segmenter, tuning = Segmenter(HOST), Tuning(use_depth=use_depth)
    errors = []
    for frame, detection, truth in zip(frames, detections, truths, strict=True):
        alpha = segmenter.finish(frame, detection, tuning).alpha
        if truth is not None:
            errors.append(cv2.mean(cv2.absdiff(alpha[: len(truth), : truth.shape[1]], truth))[0])
    return max(np.mean(errors) / 0.255, FLOOR)


def watched(rule, fired):
    function = resolve_name(rule)

    def call(*arguments):
        found = function(*arguments)
        fired[rule] |= bool(np.any(found))
        return found

    return patch(rule, call)


def switched_off(rule):
    function = resolve_name(rule)
    return patch(rule, lambda *arguments: np.zeros_like(function(*arguments)))


def ratios(*run):
    """For each rule, the error without it over the error with it."""
    fired = defaultdict(bool)
    watches = [watched(rule, fired) for rule in RULES]
    for watch in watches:
        watch.start()
    whole = error(*run)
    patch.stopall()
    for rule in RULES:
        with switched_off(rule):
            yield rule, error(*run) / whole if fired[rule] else 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    cv2.setNumThreads(1)
    best, results = fetch_networks(None), defaultdict(dict)
    for path in sorted(parser.parse_args().recordings.glob("*/camera.json")):
        _, frames, truths = zip(*Labelled(path.parent).with_truth(), strict=True)
        detections = {}
        for has_matting, networks in (True, best), (False, replace(best, matting=None)):
            detector = Detector(frames[0].size)
            detections[has_matting] = [detector.detect(frame, networks) for frame in frames]
        for way, (has_matting, use_depth) in WAYS.items():
            for rule, ratio in ratios(frames, detections[has_matting], truths, use_depth):
                results[rule, way][path.parent.name] = ratio
    print(f"{'':30}" + "".join(f"{way:34}" for way in WAYS))
    for rule in RULES:
        cells = [summary(results[rule, way]) for way in WAYS]
        print(f"{rule.removeprefix('segmentation.tracking.'):30}" + "".join(cells))


def summary(by_recording):
    mean = np.exp(np.log(list(by_recording.values())).mean())
    worst = max(by_recording, key=by_recording.get)
    suffers = f"{worst} x{by_recording[worst]:.2f}" * int(by_recording[worst] > 1.01)
    return f"{mean - 1:+6.1%}  {suffers:26}"


if __name__ == "__main__":
    main()
