"""Which tiles of a plane the kernels must visit, from what the grid says."""

import cv2
import numpy as np

from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, Array, tile_shape
from gpu_kernels.cpu import sequential


def flags_in_tiles(flags: Array, shape: tuple[int, ...]) -> Array:
    """For each tile of `shape`, the bits of all the cells that it interpolates between."""
    tall, wide = TILE_ROWS * flags.shape[0] / shape[0], TILE_COLUMNS * flags.shape[1] / shape[1]
    rows, columns = tile_shape(shape)
    narrow = cv2.transpose(_join_rows(cv2.transpose(flags), columns, wide, 0.5))
    return _join_rows(narrow, rows, tall, 0.5)


def tiles_read_by(tiles: Array, cell_rows: int, cells_per_row: float) -> Array:
    """Of a plane with the grid's rows and their own columns, the tiles that these read."""
    size = 1 / cells_per_row
    return _join_rows(tiles, -(-cell_rows // TILE_ROWS), size, size / TILE_ROWS)


@sequential
def _join_rows(flags: Array, count: int, size: float, slack: float) -> Array:
    """Into `count` bands of `size` rows each. Rows vectorise; columns would not."""
    bands = np.zeros((count, flags.shape[1]), np.uint8)
    for band in range(count):
        first, last = int(band * size - slack), int((band + 1) * size + slack)
        for y in range(max(first, 0), min(last + 1, len(flags))):
            for x in range(flags.shape[1]):
                bands[band, x] |= flags[y, x]
    return bands
