"""Which networks a quality gets, offline and in a call."""

import json
import shutil
import time

import numpy as np
import pytest

from app.cli import main
from app.networks import weights
from app.pipeline import pace, weights_loader
from app.pipeline.pace import BEST_PIXELS, FINEST_PIXELS, FIRST_WAIT_S, SMALL_PIXELS, Gear, Pace
from app.pipeline.weights_loader import TOO_SLOW, WeightsLoader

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
        loader.choose(quality, "cpu", 30)
        if is_done():
            return
        time.sleep(0.05)
    raise AssertionError(loader.problem)


@pytest.mark.parametrize(
    ("asked", "used"),
    [("auto", "best"), ("finest", "finest"), ("best", "best"), ("light", "light")],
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
    def has_stepped_down():
        if matting := loader.networks.matting:
            matting.infer(np.zeros((32, 32, 3), np.float32), [])
        return not matting

    loader = WeightsLoader(models)
    settle(loader, "auto", lambda: loader.networks and loader.networks.matting)
    monkeypatch.setattr(pace, "TOO_SLOW", 0)  # any machine is too slow for this
    monkeypatch.setattr(weights_loader, "monotonic", lambda: 0.0)
    settle(loader, "auto", has_stepped_down)
    assert loader.problem == TOO_SLOW
    loader.choose("best", "cpu", 30)
    assert loader.networks.matting and not loader.problem
    monkeypatch.setattr(weights_loader, "monotonic", lambda: FIRST_WAIT_S + 1)
    loader.choose("auto", "cpu", 30)
    assert loader.networks.quality == "best"
    loader.close()


def test_a_matting_network_that_fails_gives_way_to_light(models):
    loader = WeightsLoader(models)
    settle(loader, "best", lambda: loader.networks and loader.networks.matting)
    with pytest.raises(RuntimeError):
        loader.networks.matting.infer(np.zeros((32, 32, 5), np.float32), [])
    loader.choose("best", "cpu", 30)
    assert (loader.networks.quality, "best quality is off" in loader.problem) == ("light", True)
    loader.close()


@pytest.mark.parametrize(
    ("quality", "best_ms", "gear"),
    [
        ("auto", 3, Gear(FINEST_PIXELS, 2)),
        ("auto", 22, Gear(BEST_PIXELS, 2)),
        ("auto", 50, Gear(BEST_PIXELS, 4)),
        ("auto", 80, Gear(SMALL_PIXELS, 4)),
        ("auto", 200, Gear(0, 0)),
        ("best", 3, Gear(BEST_PIXELS, 2)),
        ("best", 200, Gear(BEST_PIXELS, 4)),
        ("finest", 200, Gear(FINEST_PIXELS, 4)),
    ],
)
def test_more_threads_come_first_then_a_smaller_input(monkeypatch, quality, best_ms, gear):
    """On a machine where four threads are twice as fast as one."""
    monkeypatch.setattr("os.process_cpu_count", lambda: 8)
    machine = Pace(quality, on_gpu=False)
    for frame in range(300):
        pixels, threads = machine.gear(1 / 30, 1 + frame / 30)
        machine.times_s.append(best_ms / 1000 * pixels / BEST_PIXELS / max(threads, 1) ** 0.5)
    assert (pixels, threads) == gear
