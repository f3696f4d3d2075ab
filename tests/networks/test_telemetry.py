"""No runtime writes an identifier or opens a connection: every system call is watched."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from app.networks.adapters import ALLOW_SOFTWARE
from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
# What may be written: the app's own files, and a graphics driver's compiled shaders.
ALLOWED = re.compile(r"^/(dev|proc)/|/downstage/|/__pycache__/|/mesa_shader_cache|/GLCache/")


def watch(arguments, folder):
    """Return the calls that concern the internet, and the files that were opened to be written."""
    home, log = folder / "home", folder / "calls"
    home.mkdir()
    environment = {k: v for k, v in os.environ.items() if not re.match("XDG_|ORT_DIS|CI$", k)}
    command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=%network,openat", "-o", log]
    command += [sys.executable, *arguments]
    subprocess.run(command, cwd=ROOT, env=environment | {"HOME": str(home)}, check=True)
    calls = log.read_text("utf-8", "replace").splitlines()
    opened = (re.search(r'openat\(\w+, "(.*)", \S*O_(WRONLY|RDWR)', call) for call in calls)
    written = {found[1] for found in opened if found and Path(found[1]).exists()}
    strange = {path for path in written if not ALLOWED.search(path)}
    return [call for call in calls if "sa_family=AF_INET" in call], strange


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_the_networks_keep_to_themselves(models, tmp_path, device):
    if device == "gpu" and not os.environ.get(ALLOW_SOFTWARE):
        pytest.skip("needs a software Vulkan driver, as in .ci/run")
    options = ["--size", "64x36", "--seconds", "0.1", "--backend", "cpu", "--models", models]
    options += ["--quality", "best", "--network-device", device]
    assert watch(["-m", "app", "bench", "demo", *options], tmp_path) == ([], set())


def test_the_watch_would_notice_either(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"import socket; socket.create_connection({server.getsockname()})\n"
        script += "import pathlib; (pathlib.Path.home() / 'id').touch()"
        connections, files = watch(["-c", script], tmp_path)
    assert connections and files == {str(tmp_path / "home" / "id")}
