"""Makes margin.svg: error against the confidence margin.

From the repository's root: `uv run --with matplotlib python -m docs.draw_margin SCENES RECORDINGS`.
Each is a folder of recordings with truth.
"""

import sys
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt

from app.cli.evaluate import run_trials
from app.settings import Settings

MARGINS = 0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9, 1


def errors(folder: Path) -> list[float]:
    recordings = [path.parent for path in sorted(folder.glob("*/camera.json"))]
    results = run_trials(recordings, {str(s): Settings(margin=s) for s in MARGINS}, scan=False)
    return [
        geometric_mean(trial.score.measures()["error"] for trial in trials.values())
        for trials in results.values()
    ]


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": ""})
    figure, axes = plt.subplots(figsize=(6.4, 3.2), layout="constrained")
    for label, folder in zip(("Drawn scenes", "Real webcam clips"), sys.argv[1:], strict=True):
        curve = errors(Path(folder))
        print(label, *(f"{s}: {error:.3f}" for s, error in zip(MARGINS, curve, strict=True)))
        axes.plot(MARGINS, curve, "o-", label=label, markersize=4)
    axes.axvline(Settings().margin, color="grey", linestyle=":", label="The default")
    axes.set(xlabel="Confidence margin", ylabel="Alpha error x 1000", ylim=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(Path(__file__).with_name("margin.svg"), metadata={"Date": None})


if __name__ == "__main__":
    main()
