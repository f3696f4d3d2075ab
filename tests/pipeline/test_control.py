import socket
import stat
import sys

import pytest
from PIL import Image

from app.errors import UserError
from app.pipeline.control import ControlServer, send_command
from app.settings import Settings
from app.storage.files import make_private, state_folder
from app.storage.presets import Presets
from tests.pipeline.rig import shows_speaker, wait_until

unix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has a named pipe")


def test_commands_change_what_the_call_sees(rig, tmp_path):
    for page, blue in enumerate((60, 160), 1):
        Image.new("RGB", (192, 108), (0, 0, blue)).save(tmp_path / f"{page}.png")
    Presets().save("Café talk", Settings(layout="slide-only"))

    def page_shown(blue):
        return wait_until(lambda: abs(int(rig.tick()[2, 2, 2]) - blue) < 5, 30)

    with ControlServer(rig.open(slides=tmp_path)):
        page_shown(60)
        for command, blue in [("next", 160), ("next", 160), ("previous", 60)]:
            send_command(command)
            page_shown(blue)
        send_command("hide")
        assert not shows_speaker(rig.tick(30))
        send_command("show")
        assert shows_speaker(rig.tick(30))
        send_command("preset", "Café talk")
        assert not shows_speaker(rig.tick(30))


def test_refusals_say_why(rig):
    with pytest.raises(UserError, match="not running"):
        send_command("hide")
    with ControlServer(rig.open()):
        with pytest.raises(UserError, match="No slides"):
            send_command("next")
        with pytest.raises(UserError, match="no preset called Gone"):
            send_command("preset", "Gone")


def test_a_second_instance_leaves_the_first_in_control(rig):
    from app.pipeline.session import Session

    first, second = rig.open(), Session(Settings())
    with ControlServer(first):
        with ControlServer(second):
            pass
        send_command("hide")
    assert first.settings.hidden and not second.settings.hidden


@unix
def test_the_socket_is_private_and_outlives_a_crash_and_nonsense(rig):
    address = str(make_private(state_folder()) / "control")
    state_folder().chmod(0o755)
    with socket.socket(socket.AF_UNIX) as crashed:
        crashed.bind(address)
    with ControlServer(rig.open()):
        assert stat.S_IMODE(state_folder().stat().st_mode) == 0o700
        with socket.socket(socket.AF_UNIX) as confused:
            confused.connect(address)
            confused.sendall(b"hello\n")
        send_command("hide")
    assert rig.session.settings.hidden
