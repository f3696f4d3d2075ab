"""Helper processes: what comes back from them, and what they never import."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from app.helper import Helper

TRAP = "open('sprung', 'w').close(); raise SystemExit"
# As the installed program starts: its own folder, and not the current one, leads the search path.
PROGRAM = """
if __name__ == "__main__":
    from app import backends
    from app.pipeline.rehearsal import SecondProcess
    from app.stage.signs.artwork import Words, draw_tag

    compiler = SecondProcess("cuda")
    compiler.on_start(None)
    try:
        compiler.process.result(600)
    except Exception as error:
        print(type(error).__name__)
    print(backends.try_gpu().reason)
    draw_tag(Words(("Zoë", "")), (320, 180))
"""


def test_a_result_and_an_error_come_back():
    with closing(Helper("math:sqrt", 9)) as helper:
        assert helper.result(120) == 3
    with closing(Helper("math:sqrt", -1)) as helper, pytest.raises(ValueError):
        helper.result(120)


def test_a_crash_and_a_hang_become_errors():
    with closing(Helper("os:_exit", 7)) as helper, pytest.raises(ChildProcessError, match="7"):
        helper.result(120)
    with closing(Helper("time:sleep", 600)) as helper, pytest.raises(TimeoutError):
        helper.result(0.1)


def test_no_helper_imports_from_the_current_folder(tmp_path):
    program, folder = tmp_path / "program.py", tmp_path / "downloads"
    program.write_text(PROGRAM, "utf-8")
    folder.mkdir()
    for module in "app", "random", "multiprocessing", "numpy", "PySide6":
        (folder / f"{module}.py").write_text(TRAP)
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    said = subprocess.check_output([sys.executable, program], cwd=folder, env=environment)
    assert not (folder / "sprung").exists()
    assert b"BackendError" in said and b"failed its trial" in said  # both ran, and found no GPU
