import ctypes
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest

import app  # noqa: F401  Fixes the kernel cache's place before the user's folders are redirected.

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")

if WINE:  # it lacks this function, and shutil can do without it
    del sys.modules["_winapi"].CopyFile2
os.environ["PYTHONPATH"] = str(ROOT)  # for `python -m app`, from any folder
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# No test hears the user's microphone. Those that need sound start a server here.
PULSE_SOCKET = Path(tempfile.gettempdir(), f"downstage-test-sound-{os.getpid()}")
os.environ["PULSE_SERVER"] = f"unix:{PULSE_SOCKET}"
# Under nohup or `&` these are ignored, and the programs that tests signal would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's settings or weights, and none reaches for the network."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "CACHE_HOME", "RUNTIME_DIR"):
        (home / kind).mkdir(mode=0o700)
        monkeypatch.setenv(f"XDG_{kind}", str(home / kind))
    for kind in ("APPDATA", "LOCAL_APPDATA", "PROGRAMS", "MYVIDEO"):  # platformdirs, on Windows
        monkeypatch.setenv(f"WIN_PD_OVERRIDE_{kind}", str(home / kind))
    (home / "models").mkdir()
    monkeypatch.setenv("DOWNSTAGE_MODELS", str(home / "models"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def models(shared):
    return shared / "data" / "models"
