import json
import logging
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from app.errors import UserError
from app.storage import log
from app.storage.backgrounds import OwnBackgrounds
from app.storage.files import config_folder, make_private
from app.storage.presets import Presets
from app.storage.recent import RecentDecks
from app.storage.scans import delete_scan, load_scan, save_scan, scan_path
from app.storage.settings import SettingsStore
from segmentation.frame import DepthCamera, Frame, Lens

# As released. These files never change: each later format adds its own.
FORMAT_1 = Path(__file__).parent / "formats" / "1"


@pytest.fixture
def saved():
    return make_private(config_folder()) / "settings.json"


def scan_frames():
    color = np.arange(16 * 24 * 3).reshape(16, 24, 3).astype(np.uint8)
    depth = np.arange(8 * 12, dtype=np.uint16).reshape(8, 12) * 100
    raw = DepthCamera(Lens(9, 9.5, 6, 4), (1, 0, 0, 0, 1, 0, 0, 0, 1), (0.015, 0, 0))
    lens = Lens(20, 21, 11.5, 7.5)
    return [
        Frame(color, 1.5, lens, depth, 0.0001, raw),
        Frame(color, 1.6, lens, right=255 - color, baseline_m=0.06),
    ]


def assert_same(frames, others):
    np.testing.assert_equal([vars(frame) for frame in frames], [vars(frame) for frame in others])


def stored_settings(folder):
    """With paths as this system spells them."""
    stored = json.loads((folder / "settings.json").read_bytes())["settings"]
    paths = {"slides", "logo", "away_picture", "room", "calibration", "models"}
    return stored | {name: str(Path(stored[name])) for name in paths if stored.get(name)}


def test_format_1_opens_whole():
    shutil.copytree(FORMAT_1, config_folder())
    stored = stored_settings(FORMAT_1)
    assert len(stored) > 25
    settings = SettingsStore({}).settings.model_dump(mode="json")
    assert {name: settings[name] for name in stored} == stored
    assert list(Presets().looks()) == ["Keynote", "Café"]
    assert Presets().look("Café").items() >= {"background": "blur", "opacity": 0.75}.items()
    assert OwnBackgrounds().paths() == [Path("/pictures/été.jpg"), Path("/videos/sea.mp4")]
    shutil.copytree(FORMAT_1, scan_path("any").parent)
    assert_same(load_scan("D435 123"), scan_frames())


def test_format_1_keeps_never_show_areas_and_everyday_settings():
    shutil.copytree(FORMAT_1 / "everyday", config_folder())
    stored = stored_settings(FORMAT_1 / "everyday")
    assert len(stored["camera_areas"]) == 2
    assert SettingsStore({}).settings.model_dump(mode="json").items() >= stored.items()
    assert Presets().look("Everyday")["name"] == "Zoë"


def test_format_1_keeps_the_recent_decks():
    shutil.copytree(FORMAT_1, config_folder())
    bookmarks = [(one.slides, one.page, one.notes) for one in RecentDecks().document.load()]
    assert bookmarks == [
        (Path("/talks/été.pptx"), 12, "right"),
        (Path("/talks/deck.pdf"), 4, "auto"),
    ]


def test_options_are_not_saved_until_the_user_changes_them(saved):
    first = SettingsStore({})
    first.save(first.settings.changed(background="blur", margin=0.3, slides="a.pdf", page=7))
    run = SettingsStore({"background": "#112233", "margin": 0.9, "slides": "b.pdf"})
    assert (run.settings.background, run.settings.page) == ("#112233", 1)
    run.save(run.settings.changed(margin=0.5, page=3, hidden=True))
    kept = {"background": "blur", "margin": 0.5, "slides": "a.pdf", "page": 7}
    assert json.loads(saved.read_bytes()) == {"format": 1, "settings": kept}


def test_two_instances_keep_each_other_s_changes():
    one, other = SettingsStore({}), SettingsStore({})
    one.save(one.settings.changed(margin=0.3))
    other.save(other.settings.changed(layout="left"))
    settings = SettingsStore({}).settings
    assert (settings.margin, settings.layout) == (0.3, "left")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_opens(saved, encoding):
    saved.write_text('{"format": 1,\r\n"settings": {"background": "été.png"}}', encoding)
    assert SettingsStore({}).settings.background == "été.png"


@pytest.mark.parametrize(
    ("content", "trouble"),
    [
        (b"", "damaged"),
        (b'{"format": 1, "settings": {"marg', "line 1 column 28"),
        (b"\xff\x00\x81", "damaged"),
        (b"[]", "damaged"),
        (b'{"settings": {}}', "'format' is missing"),
        (b'{"format": 1, "settings": {"margin": 7}}', "margin: Input should be less"),
        (b'{"format": 2, "settings": {"hologram": true}}', "newer"),
    ],
)
def test_an_unusable_file_is_kept_aside(saved, content, trouble):
    for number in (1, 2):
        saved.write_bytes(content)
        store = SettingsStore({})
        store.save(store.settings.changed(margin=0.4))
        kept = saved.with_name(f"settings.kept-{number}.json")
        assert trouble in store.document.problem and str(kept) in store.document.problem
        assert kept.read_bytes() == content
    assert SettingsStore({}).settings.margin == 0.4


def test_a_full_disk_leaves_the_old_file(saved, monkeypatch):
    store = SettingsStore({})
    store.save(store.settings.changed(margin=0.4))

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(UserError, match="No space left"):
        store.save(store.settings.changed(margin=0.6))
    assert SettingsStore({}).settings.margin == 0.4
    assert list(saved.parent.iterdir()) == [saved]


def test_presets_and_backgrounds_come_and_go():
    settings = SettingsStore({"layout": "left", "margin": 0.9}).settings
    Presets().save("../a <b>", settings)
    Presets().save("other", settings)
    Presets().delete("other")
    assert list(Presets().looks()) == ["../a <b>"]
    look = Presets().look("../a <b>")
    assert look["layout"] == "left" and "margin" not in look
    for name in "aba":
        OwnBackgrounds().add(Path(name))
    OwnBackgrounds().remove(Path("b"))
    assert OwnBackgrounds().paths() == [Path("a")]


def test_a_scan_comes_back_exactly_and_is_private():
    save_scan("/dev/../cam era", scan_frames())
    assert_same(load_scan("/dev/../cam era"), scan_frames())
    assert load_scan("another") == []
    path = scan_path("/dev/../cam era")
    if sys.platform != "win32":
        assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]


@pytest.mark.parametrize("trouble", ["damaged", "newer"])
def test_an_unusable_scan_is_kept_aside(trouble):
    save_scan("camera", scan_frames())
    path = scan_path("camera")
    if trouble == "newer":
        np.savez(path, about='{"format": 2}')
    else:
        path.write_bytes(path.read_bytes()[:-300])
    content = path.read_bytes()
    with pytest.raises(UserError, match=trouble):
        load_scan("camera")
    assert [kept.read_bytes() for kept in path.parent.iterdir()] == [content]
    assert load_scan("camera") == []


def test_the_log_rotates(monkeypatch):
    monkeypatch.setattr(log, "FILE_BYTES", 1000)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    log.start_log()
    for number in range(200):
        logging.getLogger("app.test").info("line %d", number)
    assert "line 199" in log.log_path().read_text()
    sizes = [path.stat().st_size for path in log.log_path().parent.iterdir()]
    assert len(sizes) == 3 and max(sizes) <= 1000


def test_instances_that_save_at_once_keep_each_other_s_presets():
    def save(instance):
        for number in range(10):
            Presets().save(f"{instance} {number}", SettingsStore({}).settings)

    with ThreadPoolExecutor(4) as instances:
        list(instances.map(save, "abcd"))
    assert len(Presets().looks()) == 40


@pytest.mark.parametrize("then", [load_scan, delete_scan])
def test_a_kill_during_a_save_leaves_no_picture_of_the_room_for_long(then):
    code = """
import os, numpy
from app.storage.scans import Frame, Lens, save_scan
os.fsync = lambda _: os._exit(9)
save_scan("camera", [Frame(numpy.zeros((16, 16, 3), "uint8"), 0, Lens.usual(16, 16))])
"""
    save_scan("camera", scan_frames())
    save_scan("another", scan_frames())
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    folder = scan_path("camera").parent
    assert len(list(folder.iterdir())) == 3
    then("camera")
    left = {scan_path("another")} | ({scan_path("camera")} if then is load_scan else set())
    assert set(folder.iterdir()) == left


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        ("numpy.load", MemoryError(), "not enough memory"),
        ("pathlib.Path.read_bytes", OSError(24, "Too many open files"), "Too many open files"),
    ],
)
def test_a_passing_fault_does_not_condemn_a_scan(monkeypatch, call, error, said):
    def fail(_):
        raise error

    save_scan("camera", scan_frames())
    with monkeypatch.context() as patch, pytest.raises(UserError, match=said):
        patch.setattr(call, fail)
        load_scan("camera")
    assert_same(load_scan("camera"), scan_frames())
