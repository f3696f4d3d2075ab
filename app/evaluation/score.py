"""The papers' measures, from the pixels of all scored frames together, and the alpha error."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpu_kernels.backend import Array

HEADINGS = {
    "precision": "Precision",
    "recall": "Recall",
    "f": "F",
    "pwc": "PWC",
    "fnr": "FNR",
    "fpr": "FPR",
    "si": "Si",
    "error": "Error",
}
Measures = dict[str, float | None]  # None where there was nothing to divide by


@dataclass
class Score:
    """A pixel is the speaker's if its alpha is above one half."""

    pixels: int = 0
    shown: int = 0
    true: int = 0
    both: int = 0
    levels_off: int = 0

    def add(self, alpha: Array, truth: Array) -> int:
        """Both are uint8. Return this frame's levels off."""
        shown, true = alpha > 127, truth > 127
        self.pixels += truth.size
        self.shown += int(np.count_nonzero(shown))
        self.true += int(np.count_nonzero(true))
        self.both += int(np.count_nonzero(shown & true))
        levels_off = int(cv2.norm(alpha, truth, cv2.NORM_L1))
        self.levels_off += levels_off
        return levels_off

    def measures(self) -> Measures:
        extra, missed = self.shown - self.both, self.true - self.both
        ratios = {
            "precision": (self.both, self.shown),
            "recall": (self.both, self.true),
            "f": (2 * self.both, self.shown + self.true),
            "pwc": (100 * (extra + missed), self.pixels),
            "fnr": (missed, self.true),
            "fpr": (extra, self.pixels - self.true),
            "si": (self.both, self.both + extra + missed),
            "error": (1000 * self.levels_off, 255 * self.pixels),
        }
        return {name: part / whole if whole else None for name, (part, whole) in ratios.items()}


def mean(rows: list[Measures]) -> Measures:
    """Each recording counts once."""
    known = {name: [n for row in rows if (n := row[name]) is not None] for name in HEADINGS}
    return {name: sum(ns) / len(ns) if ns else None for name, ns in known.items()}
