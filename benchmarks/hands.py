"""How well the pointer and the page gesture work on drawn people: python -m benchmarks.hands"""

import argparse
from pathlib import Path

import numpy as np

from app.networks import fetch_networks
from gpu_kernels.cpu import HOST
from tests.hands import clips
from tests.hands.trials import fingertip_errors, pages_turned


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=10, help="of each skin tone")
    parser.add_argument("--first-seed", type=int, default=100, help="the tests use lower ones")
    parser.add_argument("--models", type=Path, help="the weights; without them, depth works alone")
    parser.add_argument("--given-outline", action="store_true", help="leave the cut-out out")
    args = parser.parse_args()
    networks = fetch_networks(args.models, HOST) if args.models else None
    how = {"networks": networks, "given_outline": args.given_outline}

    print("tone  fingertip: median  within 2%   gestures seen   false turns")
    rows = []
    for tone in range(len(clips.SKIN_TONES)):
        errors, seen, false = [], [], []
        for seed in range(args.first_seed, args.first_seed + args.people):
            actor = clips.Actor(tone, seed)
            errors += fingertip_errors(actor, **how)
            seen.append(pages_turned(actor, clips.grabbing, **how) == 1)
            other = (clips.waving, clips.talking, clips.beating)[seed % 3]
            false.append(pages_turned(actor, other, **how))
        rows.append((errors, seen, false))
        report(str(tone + 1), errors, seen, false)
    report("all", *map(np.concatenate, zip(*rows, strict=True)))


def report(name, errors, seen, false) -> None:
    print(
        f"{name:>4}  {np.median(errors):17.2%}  {np.mean(np.less(errors, 0.02)):9.1%}"
        f"  {sum(seen):7} of {len(seen):<4} {sum(false):5} in {len(false)}",
        flush=True,
    )


if __name__ == "__main__":
    main()
