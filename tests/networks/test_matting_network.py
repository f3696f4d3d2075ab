"""Robust Video Matting on the CPU, cut short and in 8 bits."""

import numpy as np

from app.networks.rvm import Rvm
from tests.networks.published import CPU_ERROR, error_of, pictures


def test_the_guided_filter_gives_the_published_alpha(model):
    network = Rvm(model)
    for _ in range(2):  # a restart forgets all
        assert error_of(network, model) < CPU_ERROR


def test_more_threads_give_the_same_answer(model):
    one, two = (Rvm(model, threads).infer(pictures()[0], []) for threads in (1, 2))
    assert np.array_equal(one.guide, two.guide)
