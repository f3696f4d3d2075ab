import pytest

from app.networks import weights


@pytest.fixture(scope="session")
def model(models):
    return weights.fetch(weights.RVM, models)
