from tests.cli.conftest import downstage

__all__ = ["downstage"]
