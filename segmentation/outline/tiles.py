"""Which tiles of a plane the kernels must visit, from what the grid says."""

import numpy as np

from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array, tile_shape
from gpu_kernels.cpu import sequential


def flags_in_tiles(flags: Array, shape: tuple[int, ...], slack_rows: float = 0.5) -> Array:
    """For each tile of `shape`, the bits of all the cells that it interpolates between."""
    tall, wide = TILE_ROWS * flags.shape[0] / shape[0], TILE_COLUMNS * flags.shape[1] / shape[1]
    return _gather(flags, *tile_shape(shape), tall, wide, slack_rows)


@sequential
def _gather(flags: Array, rows: int, columns: int, tall: float, wide: float, slack: float) -> Array:
    tiles, strip = np.zeros((rows, columns), np.uint8), np.empty(flags.shape[1], np.uint8)
    for row in range(rows):
        strip[:] = 0
        first, last = int(row * tall - slack), int((row + 1) * tall + slack)
        for y in range(max(first, 0), min(last + 1, len(flags))):
            for x in range(len(strip)):
                strip[x] |= flags[y, x]
        for column in range(columns):
            first, last = int(column * wide - 0.5), int((column + 1) * wide + 0.5)
            for x in range(max(first, 0), min(last + 1, len(strip))):
                tiles[row, column] |= strip[x]
    return tiles
