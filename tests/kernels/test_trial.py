"""`auto` takes a GPU only after a trial, and remembers the verdict."""

import pytest

from app import backends, gpu_trial
from gpu_kernels.compose import blend
from gpu_kernels.cpu import CpuBackend


class Card(CpuBackend):
    def __init__(self, skipped=None):
        super().__init__()
        self.skipped, self.launches = skipped, 0

    def run(self, kernel, *args, **tiles):
        self.launches += 1
        if kernel is not self.skipped:
            super().run(kernel, *args, **tiles)


@pytest.fixture(autouse=True)
def short_trial(monkeypatch):
    monkeypatch.setattr(gpu_trial, "FRAMES", gpu_trial.WARM_UP + 2)


@pytest.mark.parametrize("gpu_cost", [1, 3])
def test_the_faster_back_end_wins(monkeypatch, gpu_cost):
    gpu, cpu = Card(), Card()
    monkeypatch.setattr(
        gpu_trial, "perf_counter", lambda: gpu_cost * gpu.launches + 2 * cpu.launches
    )
    verdict = gpu_trial.judge(gpu, cpu)
    assert verdict.takes_gpu == (gpu_cost == 1)
    assert "made the CPU's picture" in verdict.reason


def test_a_wrong_picture_loses():
    assert gpu_trial.judge(Card(skipped=blend), Card()) == (
        False,
        "It did not make the CPU's picture.",
    )


def test_a_failed_trial_is_remembered_until_the_card_changes(monkeypatch):
    trials, start = [], backends.Helper
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")  # so that the real trial fails anywhere
    monkeypatch.setattr(backends, "Helper", lambda name: (trials.append(name), start(name))[1])
    monkeypatch.setattr(backends, "gpu_at_hand", lambda: "A card")
    assert backends.settled("auto") is None
    assert [backends.choose_backend("auto").name for _ in range(2)] == ["cpu", "cpu"]
    assert len(trials) == 1
    assert "failed its trial" in backends.remembered().reason
    monkeypatch.setattr(backends, "gpu_at_hand", lambda: "Another card")
    assert backends.settled("auto") is None
