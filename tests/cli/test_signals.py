"""However the system asks, a command closes everything and prints no traceback."""

import os
import signal
import subprocess
import sys

import pytest

from app import signals
from tests.conftest import ROOT
from tests.marks import with_posix_signals
from tests.pipeline.rig import wait_until

RENDER = "render", "demo", "--size", "160x90", "--no-model", "--backend", "cpu", "--seconds", "1e6"


@pytest.fixture
def heard():
    numbers = [getattr(signal, name) for name in signals.NAMES if hasattr(signal, name)]
    before = {number: signal.signal(number, signal.SIG_DFL) for number in numbers}
    yield []
    for number, handler in before.items():
        signal.signal(number, handler)


@with_posix_signals
def test_closing_the_terminal_leaves_no_draft_of_a_render(tmp_path):
    terminal, its_end = os.openpty()
    command = [sys.executable, "-m", "app", *RENDER, "--alpha", tmp_path / "mattes"]
    with subprocess.Popen(command, cwd=ROOT, stdout=its_end, stderr=its_end) as program:
        try:
            wait_until(lambda: any(tmp_path.rglob("*.png")) or program.poll())
            os.close(its_end)
            os.close(terminal)
            program.send_signal(signal.SIGHUP)
            assert program.wait(120) > 0
        finally:
            program.kill()
    assert list(tmp_path.iterdir()) == []


@with_posix_signals
def test_a_second_hang_up_does_not_interrupt_the_tidying(heard):
    signals.on_request_to_end(lambda: heard.append(True))
    for number in signal.SIGHUP, signal.SIGHUP, signal.SIGINT:
        signal.raise_signal(number)
    assert len(heard) == 2


@with_posix_signals
def test_nohup_is_respected(heard):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signals.on_request_to_end(lambda: heard.append(True))
    signal.raise_signal(signal.SIGHUP)
    assert not heard


@pytest.mark.parametrize(("event", "ends"), [(0, False), (2, True), (5, True), (6, True)])
def test_windows_console_events_ask_to_end(heard, monkeypatch, event, ends):
    monkeypatch.setattr(signals, "GRACE_S", 0)
    signals.on_request_to_end(lambda: heard.append(True))
    assert signals._console_handler()(event) == ends == bool(heard)


@pytest.mark.parametrize("module", ["typer", "pydantic", "numpy", "datetime", "cv2", "numba"])
def test_ctrl_c_during_start_up_prints_nothing(tmp_path, module):
    code = f"""
import signal, sys
def press(event, arguments):
    if event == "import" and arguments[0] == {module!r} and not pressed:
        pressed.append(True)
        signal.raise_signal(signal.SIGINT)
pressed = []
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(press)
from app.cli import main
sys.exit(main())
"""
    command = [sys.executable, "-c", code, *RENDER[:-1], "0.1", "--alpha", tmp_path]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stderr.strip()) == (130, "")
