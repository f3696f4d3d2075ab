"""Draws the casts that the matting is fitted on: python -m fitting.casts SHARED OUT

Three casts star the training portraits in the training rooms. Two more star the benchmark's own
portraits, which have the only wispy hair.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

# Seed, height, and whether it stars the training material.
CASTS = (201, 720, True), (202, 480, True), (203, 360, True), (204, 720, False), (205, 480, False)


def with_shoulders(portrait: np.ndarray) -> np.ndarray:
    """The training portraits are cut off at the sides: round their shoulders off instead."""
    rows, columns = portrait.shape[:2]
    wide = cv2.copyMakeBorder(portrait, 0, 0, columns // 4, columns // 4, cv2.BORDER_REFLECT)
    alpha = cv2.copyMakeBorder(portrait[..., 3], 0, 0, *[columns // 4] * 2, cv2.BORDER_REPLICATE)
    y, x = np.indices(alpha.shape, np.float32)
    beyond = np.maximum(abs(x - alpha.shape[1] / 2) - columns / 2, 0)
    drop = 0.3 * beyond + 2.5 * beyond**2 / columns + 1e3 * (beyond / (0.24 * columns)) ** 12
    wide[..., 3] = alpha
    return cv2.remap(wide, x, y - drop.clip(0, rows), cv2.INTER_LINEAR)


def main(shared: Path, out: Path) -> None:
    with TemporaryDirectory() as folder:
        people, rooms, data = Path(folder, "people"), Path(folder, "rooms"), shared / "data"
        people.mkdir(), rooms.mkdir()
        for path in (data / "training/people").iterdir():
            portrait = with_shoulders(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
            cv2.imwrite(str(people / f"{path.stem}.png"), portrait)
        for path in (data / "training/rooms").iterdir():
            (rooms / path.name).symlink_to(path.resolve())
        for seed, height, training in CASTS:
            options = f"--draw --seed {seed} --height {height}".split()
            scenes = [sys.executable, shared / "bench/scenes.py", out, *options]
            subprocess.run([*scenes, "--data", folder if training else data], check=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
