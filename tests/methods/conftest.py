from tests.cli.conftest import downstage
from tests.ui.conftest import launch, user, world

__all__ = ["downstage", "launch", "user", "world"]
