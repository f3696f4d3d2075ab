import threading

import pytest

from tests.stage.rig import Rig, wait_for


@pytest.fixture
def rig():
    """Makes rigs, closes them, and checks that they leave no thread behind."""
    before, made = set(threading.enumerate()), []

    def make(*args, **settings):
        made.append(Rig(*args, **settings))
        return made[-1]

    def left_behind():
        return [t for t in set(threading.enumerate()) - before if not t.name.startswith("kernels")]

    yield make
    for one in made:
        one.stage.close()
    wait_for(lambda: not left_behind())
