import numpy as np
import pytest
from PIL import Image

from app.pipeline.actions import act
from app.settings import Settings
from app.stage.geometry import Rect
from app.storage.presets import Presets
from app.storage.settings import SettingsStore
from tests.pipeline import rig as scripted
from tests.pipeline.rig import leak_px, room_pixels, shows_speaker, speaker_pixels, wait_until

SETTLED, CARD = 12, (20, 40, 160)


@pytest.fixture
def card(tmp_path):
    Image.new("RGB", (64, 36), CARD).save(tmp_path / "card.png")
    return tmp_path / "card.png"


def is_card(rgb):
    return np.abs(rgb.astype(int) - CARD).max() < 6


def test_away_shows_the_card_at_once_and_releases_the_camera(rig, card):
    session = rig.open(away_picture=card)
    wait_until(lambda: shows_speaker(rig.tick()) and not session.stage.loading)
    act(session, "away", None)
    assert is_card(rig.tick(2)) and rig.world.open_cameras == 0
    assert is_card(rig.tick(60)) and session.status.away and session.status.on_air
    act(session, "back", None)
    assert shows_speaker(rig.tick(SETTLED))


def test_starting_away_never_opens_the_camera(rig, card):
    rig.open(away=True, away_picture=card)
    wait_until(lambda: is_card(rig.tick(2)))
    assert rig.world.adjusted == []


def test_the_card_comes_and_goes_by_itself(rig, card):
    session = rig.open(away_picture=card, away_after_s=2)
    wait_until(lambda: shows_speaker(rig.tick()) and not session.stage.loading)
    assert shows_speaker(rig.tick(70))
    rig.world.speaker_x = None
    assert not is_card(rig.tick(45))
    assert is_card(rig.tick(45))
    rig.world.speaker_x = 0.5
    assert shows_speaker(rig.tick(2 * SETTLED))


def test_no_effect_shows_the_room_only_while_it_is_the_choice(rig, tmp_path):
    session = rig.open(background="none")
    assert room_pixels(rig.tick(SETTLED)).mean() > 0.5
    for changes in {"hidden": True}, {"slides": tmp_path / "gone.pdf"}, {"background": "gone.png"}:
        session.change(**changes)
        rig.camera.frames.clear()
        rig.tick(SETTLED)
        assert max(map(leak_px, rig.camera.frames)) < 3
        session.change(hidden=False, slides=None, background="none")
        assert room_pixels(rig.tick(SETTLED)).mean() > 0.5


def test_no_effect_and_away_are_not_remembered():
    store = SettingsStore({})
    store.save(store.settings.changed(background="hills"))
    store.save(store.settings.changed(background="none", away=True, name="Ada"))
    again = SettingsStore({}).settings
    assert (again.background, again.away, again.name) == ("hills", False, "Ada")
    store.document.update(lambda _: Settings(background="none"))
    assert SettingsStore({}).settings.background == "studio"
    Presets().save("Bare", Settings(background="none", blur=0, name="Ada", rotate=180))
    look = Presets().look("Bare")
    assert (look["background"], look["blur"], look["name"]) == ("blur", 1, "Ada")


def test_a_preset_without_the_extras_leaves_them_alone():
    Presets().document.update(lambda _: {"Old": Settings(layout="left")})
    mine = Settings(name="Ada", rotate=90, never_show=["0,0,0.5,0.5"])
    assert mine.changed(**Presets().look("Old")) == mine.changed(layout="left")


@pytest.mark.parametrize("background", [scripted.BACKDROP, "none"])
def test_an_area_stays_hidden_for_its_camera_whichever_way_up(rig, background):
    session = rig.open(background=background)
    assert speaker_pixels(rig.tick(SETTLED))[:, :96].any()
    session.draw_area(Rect(0, 0, 0.5, 1))
    rgb = rig.tick()
    assert np.ptp(rgb[:, :96], axis=(0, 1)).max() == 0 and shows_speaker(rgb)
    session.change(flip=True)
    rgb = rig.tick(SETTLED)
    assert np.ptp(rgb[:, 96:], axis=(0, 1)).max() == 0 and shows_speaker(rgb)
    session.change(source="right")
    speaker = speaker_pixels(rig.tick(SETTLED))
    assert speaker[:, :90].any() and speaker[:, 102:].any()


def test_an_area_is_not_in_the_blur_either(rig, monkeypatch):
    color, depth = scripted.scene(scripted.SIZE, 0.5)
    color = color.copy()
    color[10:50, 5:45] = 255
    monkeypatch.setattr(scripted, "scene", lambda *_: (color, depth))
    session = rig.open(background="blur", blur=0)
    assert rig.tick(SETTLED)[30, 25].min() > 240
    session.change(never_show=["0,0,0.3,0.5"])
    assert rig.tick()[:54, :57].max() < 150


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_camera_gives_the_upright_picture(rig, monkeypatch, degrees):
    # The drawn depth has no shadows, whose side would turn with the camera.
    monkeypatch.setattr("segmentation.frame.USUAL_IMAGERS_M", (0.0, 0.0))
    rig.open()
    upright = rig.tick(SETTLED)
    lying = [np.rot90(plane, degrees // 90).copy() for plane in scripted.scene(scripted.SIZE, 0.5)]
    monkeypatch.setattr(scripted, "scene", lambda *_: lying)
    monkeypatch.setitem(scripted.SIZES, "left", lying[1].shape[::-1])
    rig.open(rotate=degrees)
    assert shows_speaker(upright) and np.array_equal(rig.tick(SETTLED), upright)


def test_a_frozen_view_follows_the_settings_while_the_call_goes_on(rig):
    session, seen = rig.open(softness=0), []
    rig.tick(SETTLED)
    session.watch(seen.append, "white")
    session.freeze(True)
    rig.tick(25)
    hard, rig.world.speaker_x = seen[-1], 0.25
    call = rig.tick(2 * SETTLED)
    assert speaker_pixels(call)[:, :40].any() and call[0, 0].max() < 140
    assert np.array_equal(seen[-1], hard) and hard[0, 0].min() > 250 and shows_speaker(hard)
    session.change(softness=1)
    rig.tick(25)
    assert not np.array_equal(seen[-1], hard) and not speaker_pixels(seen[-1])[:, :40].any()
    session.freeze(False)
    rig.tick()
    assert speaker_pixels(seen[-1])[:, :40].any()
