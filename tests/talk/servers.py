"""A real X server with a window manager, and a real sound server with a tone for a microphone."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from tests.conftest import PULSE_SOCKET
from tests.pipeline.rig import wait_until

SCREEN, TONE_HZ = (640, 360), 440
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def need(*programs):
    if sys.platform != "linux" or not all(map(shutil.which, programs)):
        pytest.skip(f"needs Linux with {' and '.join(programs)}")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Desktop:
    """Windows of one colour each, which the server paints by itself."""

    def __init__(self, display):
        import xcffib
        from xcffib import xproto

        self.display, self.x, self.proto = display, xcffib.connect(display), xproto
        self.core, self.root = self.x.core, self.x.get_setup().roots[0].root

    def open(self, title, rgb, box, program="test"):
        window, proto = self.x.generate_id(), self.proto
        fill = proto.CW.BackPixel, [int.from_bytes(rgb)]
        self.core.CreateWindow(0, window, self.root, *box, 0, 1, 0, *fill)
        placed = np.array([3, *box, *[0] * 13], np.uint32).tobytes()
        undecorated = np.array([2, 0, 0, 0, 0], np.uint32).tobytes()
        self._set(window, "_NET_WM_NAME", "UTF8_STRING", 8, title.encode())
        self._set(window, "WM_NAME", "STRING", 8, title.encode("latin-1"))
        self._set(window, "WM_CLASS", "STRING", 8, f"{program}\0{program}\0".encode())
        self._set(window, "WM_NORMAL_HINTS", "WM_SIZE_HINTS", 32, placed)
        self._set(window, "_MOTIF_WM_HINTS", "_MOTIF_WM_HINTS", 32, undecorated)
        self.show(window)
        return window

    def show(self, window):
        self.core.MapWindowChecked(window).check()
        wait_until(lambda: window in self._listed("_NET_CLIENT_LIST"), 30)
        wait_until(lambda: self.core.GetWindowAttributes(window).reply().map_state == 2, 30)

    def hide(self, window):
        self.core.UnmapWindowChecked(window).check()

    def paint(self, window, rgb):
        self.core.ChangeWindowAttributes(window, self.proto.CW.BackPixel, [int.from_bytes(rgb)])
        self.core.ClearAreaChecked(False, window, 0, 0, 0, 0).check()

    def close(self, window):
        self.core.DestroyWindowChecked(window).check()

    def point(self, x, y):
        self.core.WarpPointerChecked(0, self.root, 0, 0, 0, 0, x, y).check()

    def _atom(self, name):
        return self.core.InternAtom(False, len(name), name).reply().atom

    def _listed(self, name):
        found = self.core.GetProperty(False, self.root, self._atom(name), 0, 0, 99).reply()
        return np.frombuffer(found.value.buf(), np.uint32)

    def _set(self, window, name, kind, bits, data):
        atoms = self._atom(name), self._atom(kind)
        self.core.ChangeProperty(0, window, *atoms, bits, 8 * len(data) // bits, data)


@contextmanager
def x_server(folder):
    need("Xvfb", "openbox")
    with ExitStack() as stack:
        command = f"Xvfb -displayfd 1 -noreset -screen 0 {SCREEN[0]}x{SCREEN[1]}x24".split()
        server = stack.enter_context(running(*command, **QUIET | {"stdout": subprocess.PIPE}))
        desktop = Desktop(f":{int(server.stdout.readline())}")
        stack.callback(desktop.x.disconnect)
        ready = folder / "managed"
        manager = "openbox", "--sm-disable", "--startup", f"touch {ready}"
        stack.enter_context(
            running(*manager, env=os.environ | {"DISPLAY": desktop.display}, **QUIET)
        )
        wait_until(ready.exists, 60)
        desktop.point(*SCREEN)
        yield desktop


class SoundServer:
    module = None

    def plug_in(self):
        self.module = self.module or pactl(
            "load-module", "module-sine-source", "source_name=tone", f"frequency={TONE_HZ}"
        )

    def unplug(self):
        pactl("unload-module", self.module)
        self.module = None

    @property
    def listeners(self):
        return len(pactl("list", "short", "source-outputs").splitlines())


def pactl(*words):
    return subprocess.run(
        ["pactl", *words], capture_output=True, text=True, check=True
    ).stdout.strip()


@contextmanager
def sound_server(folder):
    need("pulseaudio", "pactl")
    socket = f"module-native-protocol-unix auth-anonymous=1 socket={PULSE_SOCKET}"
    private = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(folder))
    command = "pulseaudio", "-n", "--exit-idle-time=-1", "-L", socket, "-L", "module-null-sink"
    with running(*command, env=os.environ | private, **QUIET):
        wait_until(lambda: subprocess.run(["pactl", "info"], **QUIET).returncode == 0, 60)
        yield SoundServer()
