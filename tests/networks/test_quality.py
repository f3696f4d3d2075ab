"""Which networks a quality gets, offline and in a call."""

import json
import shutil
import time

import numpy as np
import pytest

from app.cli import main
from app.networks import threaded, weights
from app.pipeline import weights_loader
from app.pipeline.weights_loader import TOO_SLOW, WeightsLoader
from gpu_kernels.cpu import HOST

BENCH = "bench", "demo", "--size", "320x180", "--seconds", "0.2", "--backend", "cpu", "--json"


@pytest.fixture
def folder_of(models, tmp_path):
    def fill(*wanted):
        for one in wanted:
            shutil.copyfile(models / one.name, tmp_path / one.name)
        return tmp_path

    return fill


def settle(loader, quality, is_done):
    for _ in range(600):
        loader.choose(quality, HOST)
        if is_done():
            return
        time.sleep(0.05)
    raise AssertionError(loader.problem)


@pytest.mark.parametrize(
    ("asked", "used"), [("auto", "best"), ("best", "best"), ("light", "light")]
)
def test_the_option_chooses_the_network(models, capsys, asked, used):
    assert main([*BENCH, "--models", str(models), "--quality", asked]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["quality"] == used
    assert report["cpu_ms"] > 0


def test_a_folder_without_rvm_gives_light_and_says_what_is_missing(folder_of, capsys):
    options = *BENCH, "--models", str(folder_of(weights.SELFIE, weights.FACE, weights.PORTRAIT))
    assert main([*options]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["quality"] == "light"
    assert weights.RVM.url in printed.err
    assert main([*options, "--quality", "best"]) == 1


def test_a_call_has_light_until_the_weights_come(folder_of, monkeypatch):
    monkeypatch.setattr(weights_loader, "RETRY_S", 0.05)
    loader = WeightsLoader(folder_of(weights.SELFIE, weights.FACE, weights.PORTRAIT))
    settle(loader, "light", lambda: loader.networks)
    assert not loader.problem
    settle(loader, "auto", lambda: "is missing" in loader.problem)
    assert loader.networks.portrait and not loader.networks.matting
    folder_of(weights.RVM)
    settle(loader, "auto", lambda: loader.networks.matting)
    assert not loader.problem
    loader.close()


def test_auto_steps_down_on_a_slow_machine_and_tries_again_later(models, monkeypatch):
    loader = WeightsLoader(models)
    settle(loader, "auto", lambda: loader.networks and loader.networks.matting)
    monkeypatch.setattr(threaded, "SLOW_SHARE", 0)  # any machine is too slow for this
    for _ in range(threaded.JUDGED_ANSWERS):
        loader.networks.matting.ask(HOST, np.zeros((32, 32, 3), np.float32), None, True).result()
    loader.choose("auto", HOST)
    assert (loader.networks.matting, loader.problem) == (None, TOO_SLOW)
    loader.choose("best", HOST)
    assert loader.networks.matting and not loader.problem
    later_s = time.monotonic() + weights_loader.SLOW_FOR_S
    monkeypatch.setattr(weights_loader, "monotonic", lambda: later_s)
    loader.choose("auto", HOST)
    assert loader.networks.matting
    loader.close()
