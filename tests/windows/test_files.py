"""Windows can't replace or delete an open file, and forbids some names."""

import logging
from contextlib import closing
from pathlib import Path
from threading import Timer

import av
import numpy as np
import pytest

from app.errors import UserError
from app.outputs.video import video_file
from app.recording.movie import claim
from app.storage import log, windows
from app.storage.scans import delete_scan, load_scan, save_scan, scan_path
from app.storage.settings import SettingsStore
from tests.cli.test_render import DEMO, pngs, tree
from tests.sources.recordings import write_recording, write_video
from tests.stage import rig
from tests.storage.test_storage import scan_frames


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(windows, "HELD_S", 0.05)


def save_margin(margin):
    store = SettingsStore({})
    store.save(store.settings.changed(margin=margin))
    return store.document.path


def test_a_save_outwaits_a_virus_scanner(monkeypatch):
    monkeypatch.setattr(windows, "HELD_S", 60)
    with save_margin(0.3).open() as scanner:
        Timer(0.5, scanner.close).start()
        save_margin(0.4)
    assert SettingsStore({}).settings.margin == 0.4


def test_settings_that_stay_open_are_named_and_left_whole(impatient):
    path = save_margin(0.3)
    with path.open(), pytest.raises(UserError, match="no other program has the file open"):
        save_margin(0.4)
    assert (SettingsStore({}).settings.margin, list(path.parent.iterdir())) == (0.3, [path])


def test_a_scan_that_could_not_be_deleted_is_not_called_deleted(impatient):
    save_scan("camera", scan_frames())
    with scan_path("camera").open(), pytest.raises(UserError, match="Cannot delete"):
        delete_scan("camera")
    delete_scan("camera")
    assert load_scan("camera") == []


@pytest.mark.parametrize(("target", "held"), [("a.mp4", "a.mp4"), ("out", "out/000004.png")])
def test_a_render_onto_an_open_file_is_refused(downstage, impatient, target, held):
    downstage("render", *DEMO, "--output", target)
    before = tree()
    with Path(held).open():
        status, _, (error,) = downstage("render", *DEMO, "--output", target, "--background=green")
    assert (status, tree()) == (1, before)
    assert "Another program has" in error


def test_a_render_is_kept_if_its_target_is_opened_meanwhile(tmp_path, impatient):
    path = tmp_path / "talk.mp4"
    path.write_text("the old one")
    with (
        pytest.raises(UserError, match=r"The new one is .*talk \(2\).mp4"),
        video_file(path, (64, 48), 30, alpha=False, sound_from=None) as write,
    ):
        player = path.open()
        write(np.zeros((72, 64), np.uint8), 0.0)
    with player, av.open(tmp_path / "talk (2).mp4") as video:
        assert (player.read(), len(list(video.decode()))) == ("the old one", 1)


def test_a_deck_on_show_can_be_saved_over_and_deleted(tmp_path):
    deck = rig.write_deck(tmp_path / "deck.pdf", [(255, 0, 0)])
    shown = rig.Rig(slides=deck)
    with closing(shown.stage):
        shown.picture()
        rig.write_deck(tmp_path / "new.pdf", [(0, 0, 255)]).replace(deck)
        deck.unlink()
        assert shown.backdrop()[90, 5, 0] > 240


def test_two_instances_share_a_log_that_rotates(monkeypatch, capsys):
    monkeypatch.setattr(log, "FILE_BYTES", 1000)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    log.start_log()
    log.start_log()
    for number in range(100):
        logging.getLogger("app.test").info("line %d", number)
    assert "line 99" in log.log_path().read_text()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", ["take:2.mp4", "NUL", "con.mp4", "what?.mp4", "out.", "a|b/c.mp4"])
def test_a_forbidden_name_is_explained(downstage, name):
    for command in ("render", *DEMO, "--output", name), ("record", name, "--source=demo"):
        status, _, (error,) = downstage(*command)
        assert (status, tree()) == (1, {})
        assert "Windows does not allow the name" in error


def test_a_talk_is_not_recorded_under_a_forbidden_name(tmp_path):
    with pytest.raises(UserError, match="Windows does not allow the name"):
        claim(tmp_path / "Talk at 10:30.mp4")


@pytest.mark.parametrize("spelling", [str, Path.as_posix, lambda path: rf"\\?\{path}"])
def test_drive_letters_spaces_and_accents(downstage, tmp_path, spelling):
    folder = tmp_path / "Zoë's Präsentation 日本 (2)"
    assert folder.drive
    write_recording(folder / "prise un")
    write_video(folder / "été.MP4", [np.full((48, 64, 3), (0, 0, 255), np.uint8)])
    rig.write_deck(folder / "diapos é.pdf", [(255, 0, 0)], (40, 40))
    paths = {"--background": "été.MP4", "--slides": "diapos é.pdf", "--output": "résultat"}
    options = [f"{option}={spelling(folder / name)}" for option, name in paths.items()]
    assert downstage("render", spelling(folder / "prise un"), *options, "--no-model")[0] == 0
    bgr = pngs(folder / "résultat")[-1]
    assert (bgr[30, 2].argmax(), bgr[30, 32].argmax()) == (0, 2)
