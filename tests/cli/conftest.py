import pytest

from app.cli import main


@pytest.fixture
def downstage(tmp_path, monkeypatch, capfd):
    """Runs a command in a folder of its own. Returns its status, output and lines of errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        output, errors = capfd.readouterr()
        return status, output, errors.splitlines()

    return run
