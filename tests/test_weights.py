import hashlib
import socket

import numpy as np
import pytest

from app import weights
from app.errors import UserError
from tests.web_server import serving

SAMPLE = weights.Weights("net.tflite", 7, hashlib.sha256(b"weights").hexdigest())


@pytest.fixture
def server(tmp_path, monkeypatch):
    (tmp_path / "served").mkdir()
    (tmp_path / "served/net.tflite").write_bytes(b"weights")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(tmp_path / "served") as server:
        monkeypatch.setattr(weights, "ADDRESS", server.address)
        yield server


def test_weights_are_fetched_once_and_again_when_damaged(server, tmp_path, capfd):
    cached = tmp_path / "cache/net.tflite"
    for _ in range(2):
        weights.download((SAMPLE,), cached.parent)
    assert server.asked == ["/net.tflite?generation=7"]
    cached.write_bytes(b"wei")
    weights.download((SAMPLE,), cached.parent)
    assert cached.read_bytes() == b"weights"
    assert capfd.readouterr().err == ""


def test_a_wrong_download_is_not_kept(server, tmp_path):
    (tmp_path / "served/net.tflite").write_bytes(b"<html>Log in to the hotel's network")
    with pytest.raises(UserError, match="could not be downloaded"):
        weights.download((SAMPLE,), tmp_path / "cache")
    assert not any((tmp_path / "cache").iterdir())


@pytest.mark.parametrize("listens", [False, True], ids=["refused", "silent"])
def test_being_offline_is_said(server, tmp_path, monkeypatch, listens):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        monkeypatch.setattr(weights, "ADDRESS", f"http://127.0.0.1:{port.getsockname()[1]}/")
        monkeypatch.setattr(weights, "TIMEOUT_S", 0.1)
        with pytest.raises(UserError, match="Go online"):
            weights.download((SAMPLE,), tmp_path)


def test_the_user_s_folder_is_only_read(server, tmp_path):
    with pytest.raises(UserError, match="is missing"):
        weights.fetch_networks(None)  # DOWNSTAGE_MODELS names an empty folder
    (tmp_path / weights.PERSON.name).write_bytes(b"half")
    with pytest.raises(UserError, match="is damaged"):
        weights.fetch_networks(tmp_path)
    assert (tmp_path / weights.PERSON.name).read_bytes() == b"half"
    assert server.asked == []


def test_first_use_ends_with_a_working_network(server, tmp_path, models, monkeypatch, capfd):
    for one in weights.WEIGHTS:
        (tmp_path / "served" / one.name).symlink_to(models / one.name)
    monkeypatch.delenv("DOWNSTAGE_MODELS")
    monkeypatch.setattr(weights, "cache_folder", lambda: tmp_path / "cache")
    person = weights.fetch_networks(None).person
    (nobody,) = person(np.full((*person.input_shape, 3), 0.5, np.float32))
    assert nobody.mean() < 0.1
    assert len(server.asked) == len(weights.WEIGHTS)
    assert capfd.readouterr().err == ""
