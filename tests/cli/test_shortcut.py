import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from PIL import Image

from tests.marks import on_linux, on_windows


@pytest.fixture
def scripts(tmp_path, monkeypatch):
    folder, get_path = tmp_path / "Zoë's $tools (2)", sysconfig.get_path
    folder.mkdir()
    monkeypatch.setattr(
        sysconfig, "get_path", lambda name: str(folder) if name == "scripts" else get_path(name)
    )
    return folder


@on_linux
def test_the_desktop_starts_it_on_a_deck(downstage, scripts):
    if not all(map(shutil.which, ("gio", "desktop-file-validate"))):
        pytest.skip("needs gio and desktop-file-validate")
    program, data = scripts / "downstage", Path(os.environ["XDG_DATA_HOME"])
    program.write_text('#!/bin/sh\necho "$@"')
    program.chmod(0o700)
    assert downstage("shortcut")[0] == 0
    entry = data / "applications" / "downstage.desktop"
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    started = subprocess.check_output(["gio", "launch", entry, "/my talk.pdf"], text=True)
    assert started == "/my talk.pdf\n"
    assert (data / "icons/hicolor/scalable/apps/downstage.svg").read_bytes().startswith(b"<svg")
    assert downstage("shortcut", "--remove")[0] == 0
    assert not any(path.is_file() for path in data.rglob("*"))


@on_windows
def test_the_start_menu_gets_the_windowed_program_and_its_icon(downstage, scripts):
    import pythoncom
    from win32com.shell import shell

    (scripts / "downstagew.exe").touch()
    assert downstage("shortcut")[0] == 0
    entry = Path(os.environ["WIN_PD_OVERRIDE_PROGRAMS"], "Downstage.lnk")
    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    link.QueryInterface(pythoncom.IID_IPersistFile).Load(str(entry))
    assert Path(link.GetPath(0)[0]) == scripts / "downstagew.exe"
    with Image.open(link.GetIconLocation()[0]) as icon:
        assert {(16, 16), (256, 256)} <= icon.info["sizes"]
    assert downstage("shortcut", "--remove")[0] == 0
    assert not entry.exists()


def test_with_no_installed_program_it_makes_no_dead_entry(downstage, scripts):
    status, _, (error,) = downstage("shortcut")
    assert status == 1 and ("uv tool install" in error or "macOS" in error)
