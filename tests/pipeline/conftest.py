import pytest

from tests.pipeline.rig import Rig, no_thread_left


@pytest.fixture(autouse=True)
def threads_end():
    with no_thread_left():
        yield


@pytest.fixture
def rig(monkeypatch):
    rig = Rig(monkeypatch)
    yield rig
    rig.close()
