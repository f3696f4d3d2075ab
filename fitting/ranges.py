"""Calibrates the matting network's 8-bit convolutions: python -m fitting.ranges SHARED CASTS"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np

from app.networks import rvm, weights

SHAPE = 192, 256
CLIPPED_PERCENT = 0.01


def main(shared: Path, casts: Path) -> None:
    core = rvm.openvino().Core()
    model = rvm.cut(core.read_model(weights.fetch(weights.RVM, shared / "data/models")))
    nodes = rvm.dense_convolutions(model)
    probes = model.add_outputs([node.input_value(0) for node in nodes])
    compiled = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    places = [model.outputs.index(probe) for probe in probes]
    spans = []
    for clip in sorted([*shared.glob("data/training/clips/*"), *casts.glob("*/")])[::2]:
        state = [one[None] for one in rvm.blank_state(SHAPE)]
        for path in sorted((clip / "color").iterdir())[30:42:3]:
            rgb = cv2.resize(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), SHAPE[::-1])
            outputs = compiled([rgb[None] / np.float32(255), *state]).to_tuple()
            state = outputs[2:6]
        ends = CLIPPED_PERCENT, 100 - CLIPPED_PERCENT
        spans.append([np.percentile(outputs[place], ends) for place in places])
    ranges = {}
    for node, span in zip(nodes, np.swapaxes(spans, 0, 1), strict=True):
        high = round(float(abs(span).max()), 3)
        # Signed spans are symmetric, which needs no zero point.
        ranges[node.friendly_name] = [-high * 128 / 127 if span.min() < 0 else 0, high]
    Path(str(rvm.RANGES)).write_text(json.dumps(ranges, indent=1) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
