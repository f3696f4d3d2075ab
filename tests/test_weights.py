import hashlib
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from app.errors import UserError
from app.networks import fetch_networks, weights
from tests.web_server import serving


def sample(address):
    sha256 = hashlib.sha256(b"weights").hexdigest()
    return weights.Weights(f"{address}net.tflite?generation=7", sha256, "It is off")


@pytest.fixture
def server(tmp_path, monkeypatch):
    (tmp_path / "served").mkdir()
    (tmp_path / "served/net.tflite").write_bytes(b"weights")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(tmp_path / "served") as server:
        monkeypatch.delenv("DOWNSTAGE_MODELS")
        monkeypatch.setattr(weights, "cache_folder", lambda: tmp_path / "cache")
        yield server


def test_weights_are_fetched_once_and_again_when_damaged(server, tmp_path, capfd):
    cached = tmp_path / "cache/net.tflite"
    for _ in range(2):
        assert weights.fetch(sample(server.address), None) == b"weights"
    assert server.asked == ["/net.tflite?generation=7"]
    cached.write_bytes(b"wei")
    assert weights.fetch(sample(server.address), None) == b"weights"
    assert cached.read_bytes() == b"weights"
    assert capfd.readouterr().err == ""


def test_a_wrong_download_is_not_kept(server, tmp_path):
    (tmp_path / "served/net.tflite").write_bytes(b"<html>Log in to the hotel's network")
    with pytest.raises(UserError, match="could not be downloaded"):
        weights.fetch(sample(server.address), None)
    assert not any((tmp_path / "cache").iterdir())


@pytest.mark.parametrize("listens", [False, True], ids=["refused", "silent"])
def test_being_offline_is_said(server, tmp_path, monkeypatch, listens):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        monkeypatch.setattr(weights, "TIMEOUT_S", 0.1)
        with pytest.raises(UserError, match="Go online"):
            weights.fetch(sample(f"http://127.0.0.1:{port.getsockname()[1]}/"), None)


def test_the_user_s_folder_is_only_read(server, tmp_path):
    with pytest.raises(UserError, match="is missing"):
        weights.fetch(sample(server.address), tmp_path)
    (tmp_path / "net.tflite").write_bytes(b"half")
    with pytest.raises(UserError, match="is damaged"):
        weights.fetch(sample(server.address), tmp_path)
    assert (tmp_path / "net.tflite").read_bytes() == b"half"
    assert server.asked == []


def test_first_use_ends_with_working_networks(server, tmp_path, models, monkeypatch, capfd):
    for name in "SELFIE", "FACE", "PORTRAIT", "RVM":
        one = getattr(weights, name)
        shutil.copyfile(models / one.name, tmp_path / "served" / one.name)
        monkeypatch.setattr(weights, name, replace(one, url=server.address + one.name))
    networks = fetch_networks(None)
    grey = np.full((*networks.selfie.input_shape, 3), 0.5, np.float32)
    assert networks.selfie(grey)[0].mean() < 0.1
    assert networks.matting.infer(grey, []).alpha.mean() < 0.1
    assert len(server.asked) == len(weights.WEIGHTS)
    assert capfd.readouterr().err == ""


def test_openvino_is_loaded_without_its_telemetry():
    script = """
import sys
from app.networks.rvm import openvino
openvino().Core()
print([name for name in sys.modules if "telemetry" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
