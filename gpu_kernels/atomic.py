"""Writes that several calls of one kernel may aim at the same place.

The CUDA launcher swaps in its atomic instruction. The CPU launcher runs a loop on one thread
unless it is the size of a 4K frame, which no kernel that scatters is.
"""

from gpu_kernels.backend import Array


def keep_largest(plane: Array, y: int, x: int, value: float) -> None:
    plane[y, x] = max(plane[y, x], value)
