import pytest

from app.recording import microphone
from tests.cli.conftest import downstage  # noqa: F401
from tests.pipeline.conftest import rig  # noqa: F401
from tests.talk import servers
from tests.talk.decks import write_quiz
from tests.ui.conftest import launch, user, world  # noqa: F401


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    with servers.x_server(tmp_path) as desktop:
        monkeypatch.setenv("DISPLAY", desktop.display)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield desktop


@pytest.fixture(scope="session")
def sound_server(tmp_path_factory):
    """A process connects only once, so there is one for all tests."""
    with servers.sound_server(tmp_path_factory.mktemp("sound")) as server:
        microphone._connected.cache_clear()
        yield server


@pytest.fixture
def sound(sound_server):
    sound_server.plug_in()
    return sound_server


@pytest.fixture
def quiz(tmp_path):
    servers.need("soffice")
    return write_quiz(tmp_path / "quiz.pptx")
