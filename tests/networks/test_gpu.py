"""The matting network through WebGPU: on a real GPU, or on the software driver that CI installs."""

import json
import os
import signal
from contextlib import closing

import numpy as np
import pytest

from app.cli import main
from app.errors import UserError
from app.networks import devices, gpu
from app.networks.adapters import ALLOW_SOFTWARE, Adapter
from app.networks.rvm import Rvm
from app.pipeline.weights_loader import GPU_FAILED, WeightsLoader
from tests.marks import with_posix_signals
from tests.networks.published import GPU_ERROR, error_of, pictures
from tests.pipeline.rig import wait_until

CARD = Adapter("A card", "1.0", is_software=False)
SMALL = 96, 64


@pytest.fixture(scope="module")
def on_gpu(model):
    try:
        network = devices.open_gpu(model, "gpu")
    except UserError:
        if os.environ.get(ALLOW_SOFTWARE):
            raise
        pytest.skip("needs a GPU, or a software Vulkan driver as in .ci/run")
    with closing(network):
        yield network


def test_it_gives_the_published_alpha(on_gpu, model):
    for _ in range(2):  # a restart forgets all
        assert error_of(on_gpu, model) < GPU_ERROR


def test_the_state_stays_on_the_gpu_until_it_is_read_or_another_caller_comes(on_gpu):
    first, second, _ = pictures()
    state = on_gpu.infer(first, []).state
    expected = on_gpu.infer(second, state)
    assert "maps" not in vars(state)

    read = list(on_gpu.infer(first, []).state)
    assert np.array_equal(on_gpu.infer(second, read).guide, expected.guide)

    state = on_gpu.infer(first, []).state
    on_gpu.infer(pictures(SMALL)[2], [])
    assert np.array_equal(on_gpu.infer(second, state).guide, expected.guide)
    assert not np.array_equal(on_gpu.infer(second, []).guide, expected.guide)


def test_bench_names_the_device(on_gpu, models, capsys):
    options = "--size", "64x36", "--seconds", "0.1", "--backend", "cpu", "--models", str(models)
    for device, name in ("gpu", on_gpu.device), ("cpu", "CPU"):
        assert main(["bench", "demo", *options, "--json", "--network-device", device]) == 0
        assert json.loads(capsys.readouterr().out)["network_device"] == name


@with_posix_signals
@pytest.mark.parametrize("fault", ["SIGKILL", "SIGSTOP"])
def test_a_driver_that_crashes_or_hangs_is_an_error(on_gpu, model, monkeypatch, fault):
    monkeypatch.setattr(gpu, "HUNG_TIMES", 0)
    with closing(gpu.GpuRvm(model, on_gpu.device)) as network:
        rgb = pictures(SMALL)[0]
        state = network.infer(rgb, []).state
        process = network._server._process
        os.kill(process.pid, getattr(signal, fault))
        with pytest.raises(gpu.GpuError, match="--network-device cpu"):
            network.infer(rgb, state)
        assert not process.is_alive()


class Card(Rvm):
    """The CPU's network in a card's place, on a clock of its own."""

    now_s = 0.0

    def __init__(self, model, device=CARD.name, cost_s=0.001, shift=0.0):
        super().__init__(model)
        self.device, self.cost_s, self.shift, self.is_broken = device, cost_s, shift, False

    def infer(self, rgb, state):
        if self.is_broken:
            raise gpu.GpuError(TimeoutError("it did not finish"))
        Card.now_s += self.cost_s
        inference = super().infer(rgb, state)
        return inference._replace(alpha=inference.alpha + self.shift)

    def close(self):
        pass


@pytest.mark.parametrize(
    ("cost_s", "shift", "is_taken"),
    [(0.001, 0, True), (0.1, 0, False), (0.001, 0.02, False), (0.001, np.nan, False)],
)
def test_the_trial_wants_the_cpus_matte_and_sooner(model, monkeypatch, cost_s, shift, is_taken):
    monkeypatch.setattr(devices, "FRAMES", 2)
    monkeypatch.setattr(devices, "perf_counter", lambda: Card.now_s)
    verdict = devices.judge(Card(model, cost_s=cost_s, shift=shift), Card(model, cost_s=0.02))
    assert verdict.takes_gpu == is_taken


@pytest.fixture
def trials(monkeypatch):
    """A card that passes each trial, and the list of those."""
    held = []
    monkeypatch.setattr(devices, "adapter_at_hand", lambda: CARD)
    monkeypatch.setattr(devices, "GpuRvm", Card)
    monkeypatch.setattr(
        devices, "judge", lambda *pair: (held.append(pair), devices.Verdict(True, ""))[1]
    )
    return held


def test_the_verdict_is_remembered_for_that_device_and_driver(model, trials, monkeypatch):
    assert [devices.open_gpu(model, "auto").device for _ in range(2)] == [CARD.name] * 2
    assert len(trials) == 1
    monkeypatch.setattr(devices, "adapter_at_hand", lambda: CARD._replace(driver="1.1"))
    assert devices.open_gpu(model, "auto")
    assert len(trials) == 2


@pytest.mark.parametrize("adapter", [None, CARD._replace(is_software=True)])
def test_a_software_driver_never_wins(model, trials, monkeypatch, adapter):
    monkeypatch.setattr(devices, "adapter_at_hand", lambda: adapter)
    monkeypatch.setenv(ALLOW_SOFTWARE, "1")
    assert devices.open_gpu(model, "auto") is None
    monkeypatch.delenv(ALLOW_SOFTWARE)
    with pytest.raises(UserError, match="no GPU"):
        devices.open_gpu(model, "gpu")


def test_the_cpu_takes_over_in_a_call(models, trials):
    def device():
        loader.choose("best", "auto", 30)
        return loader.networks and loader.networks.matting and loader.networks.device

    with closing(WeightsLoader(models)) as loader:
        wait_until(lambda: device() == CARD.name)
        loader.networks.matting._network.is_broken = True
        with pytest.raises(gpu.GpuError):
            loader.networks.matting.infer(pictures(SMALL)[0], [])
        assert (device(), loader.networks.quality, loader.problem) == ("CPU", "best", GPU_FAILED)
