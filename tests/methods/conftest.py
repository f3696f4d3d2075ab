import pytest

from tests.cli.conftest import downstage  # noqa: F401
from tests.methods.rig import PAPERS, need
from tests.ui.conftest import launch, user, world  # noqa: F401


@pytest.fixture(autouse=True)
def method_at_hand(request):
    """A test that is run for each method skips those whose extra is not installed."""
    case = getattr(request.node, "callspec", None)
    if case and case.params.get("method") in PAPERS:
        need(case.params["method"])
