from itertools import islice

import numpy as np
import pytest

from app.settings import Settings
from app.sources import open_source


def test_the_presenter_moves_clear_of_a_room_with_holes():
    demo = open_source("demo", Settings(size="320x180"))
    frames = list(islice(demo.frames(), 0, 240, 30))
    near = [(frame.depth > 0) & (frame.depth * frame.depth_unit_m < 1.3) for frame in frames]
    assert all(0.15 < mask.mean() < 0.35 for mask in near)
    assert all(0.005 < (frame.depth == 0).mean() < 0.1 for frame in frames)
    assert np.ptp([np.flatnonzero(mask.any(0)).max() for mask in near]) > 30  # the pointing hand
    assert np.array_equal(next(demo.frames()).color, frames[0].color)


@pytest.mark.parametrize("size", [(16, 16), (333, 187), (90, 160)])
def test_it_is_drawn_at_any_size(size):
    demo = open_source("demo", Settings(size=size))
    for frame in islice(demo.frames(), 0, 240, 60):
        assert frame.size == demo.size == frame.depth.shape[::-1]
