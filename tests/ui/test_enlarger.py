import cv2
import numpy as np
import pytest

from app.picture import Picture
from app.ui.enlarger import Enlarger


@pytest.mark.parametrize("size", [(640, 360), (322, 242)])
@pytest.mark.parametrize("room", [(1000, 700), (400, 225), (150, 150)])
def test_redoing_the_changed_part_gives_what_redoing_all_would(size, room):
    random, enlarger = np.random.default_rng(0), Enlarger()
    rgb = np.zeros((*size[::-1], 3), np.uint8)
    for _ in range(30):
        x, y, width, height = (random.random(4) * [*size, 60, 60]).astype(int)
        rgb[y : y + height, x : x + width] = random.integers(0, 256, 3)
        picture, fresh = Picture(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)), Enlarger()
        enlarger.update(picture, room)
        fresh.update(picture, room)
        assert cv2.absdiff(enlarger.bgra, fresh.bgra).max() <= 4
    assert enlarger.update(picture, room) is None
