"""Regions, against OpenCV's."""

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from segmentation.regions import Regions


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(1, 30), st.integers(1, 30), st.floats(0, 1), st.integers(0, 999))
def test_they_are_the_connected_components(rows, columns, density, seed):
    plane = np.random.default_rng(seed).random((rows, columns), np.float32)
    mask = np.uint8(plane <= density)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    regions = Regions(mask)
    assert len(regions.areas) == count and not regions.only(0).any()
    for n in range(1, count):
        own = regions.only(n) > 0
        label = labels[own][0]
        assert np.array_equal(own, labels == label)
        box = regions.left, regions.top, regions.columns, regions.rows, regions.areas
        assert [measure[n] for measure in box] == list(boxes[label])
        assert np.isclose(regions.mean(plane)[n], plane[own].mean())
