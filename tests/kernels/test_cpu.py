import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gpu_kernels import cpu
from gpu_kernels.backend import TILE_COLUMNS, TILE_ROWS, tile_shape
from gpu_kernels.planes import Converter, planes_of
from gpu_kernels.translate import cache_name

seeded = settings(max_examples=30, deadline=None, derandomize=True, database=None)
STEP = 1.0


def step():
    return STEP


def count_calls(y, x, calls):
    calls[y, x] += step()


@seeded
@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 99), st.booleans())
def test_each_pixel_of_the_chosen_tiles_is_visited_once(rows, columns, seed, two_cores):
    tiles = np.random.default_rng(seed).integers(0, 2, tile_shape((rows, columns)), np.uint8)
    calls, backend = np.zeros((rows, columns), np.float32), cpu.CpuBackend()
    shared_from, cpu.SHARED_FROM = cpu.SHARED_FROM, 0 if two_cores else cpu.SHARED_FROM
    try:
        backend.run(count_calls, calls.shape, calls, tiles=tiles)
        backend.run(count_calls, calls.shape, calls)
    finally:
        cpu.SHARED_FROM = shared_from
    assert (calls == 1 + tiles.repeat(TILE_ROWS, 0).repeat(TILE_COLUMNS, 1)[:rows, :columns]).all()


def test_a_changed_constant_in_a_helper_is_not_served_from_the_cache(monkeypatch):
    before = cache_name(count_calls)
    monkeypatch.setitem(globals(), "STEP", 2.0)
    assert cache_name(count_calls) != before


@seeded
@given(st.integers(1, 20), st.integers(1, 40), st.integers(0, 99))
def test_planes_agree_with_opencv(rows, columns, seed):
    quads = np.random.default_rng(seed).integers(0, 256, (rows, columns, 3), np.uint8)
    rgb = quads.repeat(2, 0).repeat(2, 1)
    ours = Converter(cpu.HOST, rgb.shape).convert(rgb)
    for plane, theirs in zip(
        ours, planes_of(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)), strict=True
    ):
        assert cv2.absdiff(plane, theirs).max() <= 1
