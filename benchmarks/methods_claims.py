"""The papers' own claims, as F and alpha error: python -m benchmarks.methods_claims SCENES

SCENES holds the recordings talk, desk, camouflage and lights, each with room/ and truth/.
"""

import argparse
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np

from app.cli.evaluate import run_trials
from app.cli.options import method_settings
from app.evaluation.score import Score
from app.evaluation.trial import Labelled
from app.pipeline.room import recorded_scan
from app.settings import Settings
from benchmarks.methods import MODELS
from gpu_kernels.cpu import HOST
from segmentation.baselines.subtractor import Subtractor
from segmentation.intake import Intake
from segmentation.methods import parameters_of
from segmentation.tuning import Tuning

STAGES = "raw", "morphology", "colour", "fused"
STEADY_S = 2.0  # soon after, the camera of `lights` is knocked, which is no change of light


def report(scene: str, variant: str, score: Score) -> None:
    print("  {:12}{:28}F {f:.4f}  error {error:6.1f}".format(scene, variant, **score.measures()))


def compare(folders: list[Path], variants: dict[str, str], **overrides: object) -> None:
    overrides |= {"model": False, "backend": "cpu"}
    methods = {name: method_settings(spec, overrides) for name, spec in variants.items()}
    results = run_trials(folders, methods, scan=True)
    for folder in folders:
        for name, trials in results.items():
            report(folder.name, name, trials[folder.name].score)


def bare_subtraction(folder: Path, method: str, use_depth: bool) -> Score:
    """The paper's system alone: not gated by the people found, and with no soft edge."""
    recording, score, parameters = Labelled(folder), Score(), parameters_of(Tuning(method))
    intake = Intake(HOST, recording.size)
    subtractor = Subtractor(intake, MODELS[method])
    subtractor.scan(recorded_scan(folder / "room", Settings()), parameters)
    for _, frame, truth in takewhile(lambda row: row[1].time_s < STEADY_S, recording.with_truth()):
        found = subtractor.foreground(intake.take(frame, use_depth))
        subtractor.learn(np.ones_like(found), parameters, 1 / recording.fps, 0.0)
        score.add(cv2.resize(255 * found, recording.size), truth)
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    scenes = parser.parse_args().scenes

    print("Boucher's fused stage beats both depth and colour alone")
    stages = {name: f"boucher:stage={stage}" for stage, name in enumerate(STAGES)}
    compare([scenes / "talk", scenes / "camouflage"], stages)

    print("Depth improves gmm and pbas under camouflage and a change of light")
    for scene in "camouflage", "lights":
        for method in MODELS:
            for label, use_depth in ("colour", False), ("colour and depth", True):
                score = bare_subtraction(scenes / scene, method, use_depth)
                report(scene, f"{method}, {label}", score)

    print("Attenuation improves background-cut in a cluttered room")
    cuts = {"without": "background-cut:attenuation=0", "with attenuation": "background-cut"}
    # At this margin the outline is the cut's own: colour does not correct it afterwards.
    compare([scenes / "talk", scenes / "desk", scenes / "camouflage"], cuts, depth=False, margin=1)


if __name__ == "__main__":
    main()
