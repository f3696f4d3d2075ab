import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gpu_kernels.backend import TILE_ROWS, tile_shape
from gpu_kernels.fields import between_cells
from segmentation.tiles import tiles_read_by


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(4, 120), st.floats(1, 12), st.data())
def test_every_row_of_fields_that_a_tile_reads_is_widened(cell_rows, quads_per_cell, data):
    """Or it reads what an earlier frame left there, and cuts a slit into the speaker."""
    rows = round(cell_rows * quads_per_cell)
    quad = data.draw(st.integers(0, rows - 1))
    tiles = np.zeros(tile_shape((rows, 1)), np.uint8)
    tiles[quad // TILE_ROWS] = 1
    widened = tiles_read_by(tiles, cell_rows, cell_rows / rows)
    above, below, _ = between_cells(quad, cell_rows / rows, cell_rows)
    assert widened[above // TILE_ROWS, 0] and widened[below // TILE_ROWS, 0]
    assert widened.sum() <= 3
