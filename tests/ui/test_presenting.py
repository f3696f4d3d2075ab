"""Slides, layouts and backgrounds, from the real window to the pixels that the call gets."""

import sys
from contextlib import nullcontext

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QPushButton

from app.pipeline.control import send_command
from app.stage import decks
from app.storage.backgrounds import OwnBackgrounds
from assets.sample_deck import pdf
from segmentation.segmenter import Segmenter
from tests.pipeline.rig import shows_speaker
from tests.stage.rig import BLUE, write_deck_with_notes

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
PAGES = 40
MARKUP = "&amp;" if sys.platform == "win32" else "<b>"  # Windows forbids < in a name


def page_color(number):
    return 0, 20 * (number % 3), 50 + 5 * number


@pytest.fixture
def deck(tmp_path):
    colors = (np.divide(page_color(number), 255) for number in range(1, PAGES + 1))
    path = tmp_path / f"Déjà {MARKUP}vu.PDF"
    path.write_bytes(pdf([f"{r:.3f} {g:.3f} {b:.3f} rg 0 0 960 540 re f" for r, g, b in colors]))
    return path


def test_open_a_pdf_and_turn_its_pages(user, deck):
    user.press(Key.Key_O, CTRL)
    user.pick_file(deck)
    user.call_sees_color(page_color(1))
    user.click("Left")  # a click must leave the arrows to the slides
    keys = Key.Key_Right, Key.Key_PageDown, Key.Key_Left, Key.Key_End, Key.Key_PageUp, Key.Key_Home
    for key, page in zip(keys, (2, 3, 2, PAGES, PAGES - 1, 1), strict=True):
        user.press(key)
        user.call_sees_color(page_color(page))
        assert f"{page} / {PAGES}" in user.reads()
    user.click_tile("Pages", "4")
    user.call_sees_color(page_color(4))
    user.pick("Close the slides")
    user.call_sees_color((0x3C, 0x46, 0x78))


def test_a_clicker_works_whatever_has_the_focus(user, deck):
    user.drop(deck)
    user.call_sees_color(page_color(1))
    user.turn_to("Cut-out")
    user.find("Confidence margin").setFocus()
    margin = user.session.settings.margin
    user.press(Key.Key_PageDown)
    user.call_sees_color(page_color(2))
    assert user.session.settings.margin == margin


def test_the_strip_follows_ctl_and_keeps_the_next_page_in_view(user, deck):
    user.drop(deck)
    user.call_sees_color(page_color(1))
    for _ in range(19):
        send_command("next")
    user.wait(lambda: f"20 / {PAGES}" in user.reads())
    strip = user.find("Pages")

    def next_page_is_drawn():
        tile = strip.visualRect(strip.model().index(20))
        drawn = strip.viewport().grab(tile).toImage().pixelColor(40, 30).getRgb()[:3]
        return strip.viewport().rect().contains(tile) and drawn == page_color(21)

    user.wait(next_page_is_drawn)


def test_drag_and_resize_the_speaker(user):
    user.click("Right")
    x, y, area = user.speaker_settles()
    assert x > 0.7
    user.drag((x, y + 0.2), (x - 0.4, y + 0.1))
    moved = user.speaker_settles()
    assert moved[:2] == pytest.approx((x - 0.4, y - 0.1), abs=0.02)
    box = user.session.stage.speaker_box
    user.drag((box.right, box.y), (box.right + box.width / 4, box.y - box.height / 2))
    assert user.speaker_settles()[2] == pytest.approx(1.5**2 * area, rel=0.15)


def test_the_keyboard_lays_out_moves_and_hides_the_speaker(user):
    user.press(Key.Key_2, CTRL)
    x, *_ = user.speaker_settles()
    assert x < 0.3
    user.press(Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert user.speaker_settles()[0] == pytest.approx(x + 0.02, abs=0.008)
    user.press(Key.Key_B, CTRL)
    user.call_sees(lambda rgb: not shows_speaker(rgb))


def test_a_click_chooses_in_the_camera_s_picture(user, deck, monkeypatch):
    chosen = []
    monkeypatch.setattr(Segmenter, "choose", lambda _, x, y: chosen.append((x, y)))
    user.drop(deck)
    user.call_sees_color(page_color(1))
    user.click("Full")
    user.speaker_settles()
    user.drag((0.25, 0.6), (0.25, 0.6))
    user.wait(lambda: chosen)
    assert chosen[0] == pytest.approx((0.75, 0.6), abs=0.01)  # mirrored in front of slides
    assert user.session.settings.layout == "full"


def test_a_dropped_picture_joins_the_gallery_for_good(launch, tmp_path):
    Image.new("RGB", (64, 48), (0, 90, 200)).save(path := tmp_path / "été.PNG")
    user = launch().go_on_air()
    user.drop(path)
    user.call_sees_color((0, 90, 200))
    user.click_tile("Backgrounds", "Green")
    user.call_sees_color((0, 177, 64))

    user = launch().go_on_air()
    user.call_sees_color((0, 177, 64))
    user.click_tile("Backgrounds", "été")
    user.call_sees_color((0, 90, 200))
    user.press(Key.Key_Delete, on="Backgrounds")
    user.wait(lambda: OwnBackgrounds().paths() == [])
    assert path.exists()


@pytest.mark.parametrize("name", [f"{MARKUP}broken.png", f"{MARKUP}broken.pdf"])
def test_a_bad_file_is_named_and_changes_nothing_on_air(user, tmp_path, name):
    (tmp_path / name).write_text("not what it seems")
    user.drop(tmp_path / name)
    user.wait(lambda: f"{name} is damaged" in user.reads())
    user.call_sees_color((0x3C, 0x46, 0x78))
    assert user.speaker_settles()[0] == pytest.approx(0.5, abs=0.02)
    assert OwnBackgrounds().paths() == []


def test_a_preset_brings_a_look_back(user):
    user.click("Left")
    user.click("Save")
    dialog = user.window.findChild(QInputDialog)
    dialog.setTextValue(" Q&A ")
    dialog.accept()
    user.click("Full")
    user.click_tile("Backgrounds", "Green")
    user.call_sees_color((0, 177, 64))
    user.choose("Preset", "Q&A")
    user.call_sees_color((0x3C, 0x46, 0x78))
    assert user.speaker_settles()[0] < 0.3
    user.click("Delete the preset")
    presets = user.find("Preset")
    user.wait(lambda: presets.count() == 0)
    user.click("Full")
    user.click("Undo")
    user.choose("Preset", "Q&A")
    assert user.session.settings.layout == "left"


def test_no_press_of_a_clicker_is_lost(user, deck):
    user.drop(deck)
    user.call_sees_color(page_color(1))
    user.find("Next page")
    for key in [Key.Key_PageDown] * 8 + [Key.Key_PageUp] * 2:
        user.press(key)
    assert user.session.settings.page == 7
    for hidden in True, False:
        user.press(Key.Key_B, CTRL)
        assert user.session.settings.hidden == hidden


def test_the_window_asks_where_the_notes_are(user, tmp_path):
    user.drop(write_deck_with_notes(tmp_path / "a.pdf", "left"))
    user.wait(lambda: "Slides > Speaker notes" in user.reads())
    user.call_sees_color((0x3C, 0x46, 0x78))
    actions = user.find("Slides").menu().actions()[-2].menu().actions()
    next(action for action in actions if action.text() == "On the left").trigger()
    user.call_sees_color(BLUE)


def test_backticks_in_a_file_s_name_are_no_command(user, tmp_path):
    (tmp_path / "`sudo reboot`.pdf").write_text("not what it seems")
    user.drop(tmp_path / "`sudo reboot`.pdf")
    user.wait(lambda: "`sudo reboot`.pdf is damaged" in user.reads())
    buttons = user.window.findChildren(QPushButton)
    assert "Copy commands" not in [button.text() for button in buttons if button.isVisible()]


def test_what_a_conversion_loses_is_said_when_the_deck_is_chosen(launch, deck, monkeypatch):
    monkeypatch.setattr(decks, "converted_to_pdf", lambda _: nullcontext((deck, [])))
    (talk := deck.with_name("talk.pptx")).touch()
    user = launch()
    user.drop(talk)
    user.wait(lambda: "Animations" in user.reads())
    user = launch()
    user.wait(lambda: f"1 / {PAGES}" in user.reads())
    assert "Animations" not in " ".join(user.session.status.problems)
