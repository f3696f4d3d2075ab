"""Consoles, and the programs that Downstage starts."""

import ctypes
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from app.stage import office
from tests.cli.test_signals import RENDER
from tests.conftest import ROOT
from tests.pipeline.rig import wait_until

WINDOWED = Path(sys.executable).with_name("pythonw.exe")
WM_CLOSE = 0x10
CTRL_CLOSE_EVENT, PROCESS_ALL_ACCESS = 2, 0x1FFFFF
# Only a process that is attached to a console can press keys in it.
CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""
# Reports whether this process has a console, and whether each kind that it starts has one.
CONSOLES = """
import sys
from pathlib import Path

def has_console():
    import ctypes
    return bool(ctypes.windll.kernel32.GetConsoleWindow())

if __name__ == "__main__":
    from app.helper import Helper
    from app.stage import office
    from app.stderr import prepare_streams, say

    prepare_streams()
    say("heard by nobody")
    report = Path(sys.argv[1])
    code = "import ctypes; open(%r, 'w').write(str(ctypes.windll.kernel32.GetConsoleWindow()))"
    office._run([str(Path(sys.executable).with_name("python.exe")), "-c", code % str(report)])
    seen = has_console(), Helper("__main__:has_console").result(120), report.read_text() != "0"
    report.write_text(str(seen))
"""


def press_ctrl_c(pid):
    subprocess.run([sys.executable, "-c", CTRL_C, str(pid)], check=True)


def close_the_console(pid):
    """Windows tells a program by starting CtrlRoutine on a thread in it. Wine 8 just ends it."""
    kernel = ctypes.windll.kernel32
    process = ctypes.c_void_p(kernel.OpenProcess(PROCESS_ALL_ACCESS, False, pid))
    routine, event = ctypes.windll.kernelbase.CtrlRoutine, ctypes.c_void_p(CTRL_CLOSE_EVENT)
    assert kernel.CreateRemoteThread(process, None, None, routine, event, 0, None)


@pytest.mark.parametrize("end", [press_ctrl_c, close_the_console])
def test_ending_at_the_console_leaves_no_draft(tmp_path, end):
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)  # ignoring Ctrl+C is inherited
    command = [sys.executable, "-m", "app", *RENDER, "--alpha", tmp_path / "mattes"]
    with subprocess.Popen(command, cwd=ROOT, creationflags=subprocess.CREATE_NEW_CONSOLE) as app:
        try:
            wait_until(lambda: any(tmp_path.rglob("*.png")) or app.poll())
            end(app.pid)
            assert app.wait(60) == 130
        finally:
            app.kill()
    assert list(tmp_path.iterdir()) == []


def test_started_as_a_desktop_app_nothing_opens_a_console(tmp_path):
    program, report = tmp_path / "program.py", tmp_path / "report"
    program.write_text(CONSOLES)
    command = [WINDOWED, program, report]
    subprocess.run(command, check=True, creationflags=subprocess.DETACHED_PROCESS)
    assert report.read_text() == "(False, False, False)"


def test_with_no_console_a_mistake_is_told_in_a_box():
    user = ctypes.windll.user32
    command = [WINDOWED, "-m", "app", "--reach", "far"]
    with subprocess.Popen(command, cwd=ROOT, creationflags=subprocess.DETACHED_PROCESS) as app:
        try:
            wait_until(lambda: user.FindWindowW("#32770", "Downstage") or app.poll())
            box, text = user.FindWindowW("#32770", "Downstage"), ctypes.create_unicode_buffer(200)
            wait_until(lambda: user.GetDlgItemTextW(box, 0xFFFF, text, len(text)), 30)
            user.PostMessageW(box, WM_CLOSE, 0, 0)
            assert app.wait(60) > 0
        finally:
            app.kill()
    assert "--reach can't be far" in text.value


@pytest.fixture
def no_office(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.setenv("ProgramFiles", str(tmp_path / "Program Files"))
    monkeypatch.setattr(office, "REGISTRY_KEY", rf"SOFTWARE\downstage-test-{uuid.uuid4()}")


def install_office(folder):
    folder.mkdir(parents=True)
    (folder / "soffice.exe").touch()
    return folder / "soffice.exe"


def test_libreoffice_is_found_in_program_files_and_by_the_registry(tmp_path, no_office):
    import winreg

    usual = install_office(tmp_path / "Program Files/LibreOffice/program")
    assert Path(office.find_office()) == usual
    chosen = install_office(tmp_path / "Outils é/program")
    winreg.SetValue(
        winreg.HKEY_CURRENT_USER, office.REGISTRY_KEY, winreg.REG_SZ, str(chosen.parent)
    )
    try:
        assert Path(office.find_office()) == chosen
    finally:
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, office.REGISTRY_KEY)


def test_a_soffice_in_the_current_folder_is_never_run(tmp_path, monkeypatch, no_office):
    monkeypatch.chdir(install_office(tmp_path / "Downloads").parent)
    assert office.find_office() is None


def test_a_hung_libreoffice_ends_with_the_program_that_it_started(tmp_path, monkeypatch):
    held = tmp_path / "held"
    real = f"import time; file = open({str(held)!r}, 'w'); time.sleep(600)"
    starter = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {real!r}])"

    def hang(*_):
        wait_until(held.exists)
        monkeypatch.undo()
        raise subprocess.TimeoutExpired("soffice", 0)

    def is_let_go():
        try:
            held.unlink()
        except PermissionError:
            return False
        return True

    monkeypatch.setattr(subprocess.Popen, "wait", hang)
    office._run([sys.executable, "-c", starter])
    wait_until(is_let_go, 30)
