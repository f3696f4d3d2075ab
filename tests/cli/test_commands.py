import os
import signal
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pytest

from app.cli.commands import commands
from app.cli.options import flag
from app.settings import Settings
from tests.outputs.fake_camera import register_camera
from tests.pipeline.rig import wait_until
from tests.sources.recordings import write_recording

RUN = "run", "--source", "demo", "--size", "160x90", "--no-model", "--backend", "cpu"
NO_DEVICES = "devices' names" if sys.platform == "win32" else "Name a video file or a folder"


def test_every_setting_is_an_option_with_help(downstage):
    status, output, _ = downstage("--help")
    assert status == 0
    names = set(Settings.model_fields) - {"camera_areas"}  # --never-show is its option
    assert all(f"  {flag(name)} " in output for name in names)
    assert all(word in output for word in ("--reach METRES", "--no-depth", "--no-model"))


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "app", "--help"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "cv2", "av", "PySide6", "rich"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("render", "SOURCE"),
        ("render demo", "Say where to write"),
        ("render gone --alpha a", "no file, folder or camera called gone"),
        ("render gone.bag --alpha a", "no file called gone.bag"),
        ("render . --alpha a", "no camera.json"),
        ("render in --output a.gif", "end in .mp4"),
        ("render in --alpha a.mp4", "end in .mov, .webm"),
        ("render in --alpha a --output a", "the same place"),
        ("render in --output in/camera.json/a", "Can't write"),
        ("render in --alpha a --size 12", "--size can't be 12: write it as WIDTHxHEIGHT"),
        ("render in --alpha a --size 9000x9000", "4096"),
        ("render in --alpha a --margin nan", "--margin can't be nan"),
        ("render in --alpha a --reach far", "--reach can't be far"),
        ("render in --alpha a --method magic", "choose one of fusion"),
        ("render in --alpha a --parameter zest=1", "has no parameter zest"),
        ("render in --alpha a --seconds 0", "above 0"),
        ("render in --alpha a --background gone.png", "gone.png"),
        ("render in --alpha a --slides [b]gone.pdf", "[b]gone.pdf"),
        ("render demo --size 160x90 --alpha a --room in", "is 64x48, but the source is 160x90"),
        (f"render in --output {os.devnull}", NO_DEVICES),
        ("bench in --colour", "No such option: --colour"),
        ("record", "See `downstage record --help`"),
        ("--size 64x48 bench in", "Put --size after `bench`"),
        ("rendre", "No such command"),
        ("record in --source demo --size 160x90", "not an empty folder"),
        ("ctl next", "not running"),
        ("run --source gone", "no file, folder or camera called gone"),
        ("run --source in --slides gone.pdf", "gone.pdf"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(downstage, monkeypatch, arguments, message):
    register_camera(monkeypatch)
    write_recording(Path("in"))
    status, output, errors = downstage(*arguments.split())
    assert (bool(status), output) == (True, "")
    assert message in errors[-1]
    assert len(errors) == 1 or arguments.startswith("run")  # which also tells how it is doing
    assert [path.name for path in Path().iterdir()] == ["in"]


def test_run_streams_obeys_ctl_and_ends_on_the_backdrop(downstage, monkeypatch):
    call, statuses = register_camera(monkeypatch), []

    def sees_speaker():
        return bool(call.frames and call.frames[-1].max() > 100)

    def presenter():
        try:
            for command, was_shown in ("hide", True), ("show", False):
                wait_until(lambda was_shown=was_shown: sees_speaker() == was_shown)
                statuses.append(commands(["ctl", command], standalone_mode=False))
            wait_until(sees_speaker)
        finally:
            signal.raise_signal(signal.SIGTERM)

    thread = Thread(target=presenter)
    thread.start()
    status, _, _ = downstage(*RUN, "--background", "#000000")
    thread.join()
    assert (status, len(statuses), call.closed, sees_speaker()) == (0, 2, 1, False)


def test_run_ends_by_itself(downstage, monkeypatch):
    call = register_camera(monkeypatch)
    status, _, errors = downstage(*RUN, "--seconds", "0.1")
    assert (status, call.frames[-1].shape, call.closed) == (0, (90, 160, 3), 1)
    assert 'On air. In the call, pick the camera "Test Camera".' in errors


def test_the_window_gets_only_the_settings_given(downstage, monkeypatch):
    given = []
    monkeypatch.setattr("app.ui.main.open_window", lambda overrides: given.append(overrides) or 3)
    assert downstage("--source", "demo", "--no-mirror", "--reach", "0.5")[0] == 3
    assert given == [{"source": "demo", "mirror": False, "reach_m": 0.5}]


@pytest.mark.parametrize(
    "arguments", ["talk.pdf --no-mirror", "--no-mirror talk.pdf", "--no-mirror -- talk.pdf"]
)
def test_a_deck_in_a_command_s_place_opens_in_the_window(downstage, monkeypatch, arguments):
    given = []
    monkeypatch.setattr("app.ui.main.open_window", lambda overrides: given.append(overrides))
    assert downstage(*arguments.split())[0] == 0
    assert given == [{"slides": Path("talk.pdf").absolute(), "mirror": False}]


def test_users_text_is_not_expanded(tmp_path):
    """Windows leaves patterns and variables to the program."""
    (tmp_path / "talk1.pdf").touch()
    command = [sys.executable, "-m", "app", "render", "demo", "--alpha", tmp_path / "mattes"]
    deck = tmp_path / "talk[1] %PATH% 日本.pdf"
    result = subprocess.run([*command, "--slides", deck], capture_output=True, encoding="utf-8")
    assert deck.name in result.stderr
