"""A talk in the real window."""

import platformdirs
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton

from app.pipeline.control import send_command
from tests.pipeline.rig import BACKDROP, shows_speaker
from tests.stage.rig import BLACK, BLUE, GREEN, RED, WHITE, near, write_deck
from tests.talk.films import Film, film_so_far
from tests.talk.servers import SCREEN, TONE_HZ

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
CYAN, BACKGROUND, SPOT = (30, 210, 220), tuple(bytes.fromhex(BACKDROP[1:])), (40, 5)


def shade(page):
    return 0, 10 * page, 200


@pytest.fixture
def deck(tmp_path):
    return write_deck(tmp_path / "Q&A.pdf", map(shade, range(1, 13)))


def test_keys_jump_blank_and_leave_for_questions(user, deck):
    user.drop(deck)
    user.call_sees_color(shade(1), SPOT)
    for keys, color in [
        ((Key.Key_1, Key.Key_1, Key.Key_Return), shade(11)),
        ((Key.Key_B,), BLACK),
        ((Key.Key_Left,), shade(10)),
        ((Key.Key_J,), BACKGROUND),
        ((Key.Key_9, Key.Key_9, Key.Key_Return, Key.Key_J), shade(10)),
    ]:
        for key in keys:
            user.press(key)
        user.call_sees_color(color, SPOT)
    assert user.session.settings.layout == "right" and "from 1 to 12" in user.reads()
    user.press(Key.Key_F1)
    assert "Blank the slide" in user.reads()
    user.window.findChild(QDialog).reject()


def test_dragging_in_just_me_does_not_bring_the_slide_back(user, deck):
    user.drop(deck)
    user.call_sees_color(shade(1), SPOT)
    user.click("Just me")
    x, y, _ = user.speaker_settles()
    user.drag((x, y + 0.3), (x + 0.2, y + 0.3))
    assert user.speaker_settles()[0] > x + 0.1
    assert near(user.camera.frames[-1][SPOT], BACKGROUND)


def test_a_recent_deck_comes_back_at_its_page(launch, deck):
    user = launch(slides=deck, page=7)
    user.wait(lambda: "7 / 12" in user.reads())
    user.pick("Close the slides")
    user = launch().go_on_air()
    user.pick("Q&&A.pdf, page 7")
    user.call_sees_color(shade(7), SPOT)


def test_pen_highlighter_laser_and_undo(launch, tmp_path):
    deck = write_deck(tmp_path / "deck.pdf", [WHITE], (720, 540))
    user = launch(slides=deck, layout="beside", size=(640, 360)).go_on_air()
    user.call_sees_color(WHITE, (180, 192))
    user.click("Highlighter")
    user.drag((0.2, 0.5), (0.4, 0.5))
    user.call_sees_color((255, 243, 153), (180, 192))
    user.press(Key.Key_P)
    user.drag((0.3, 0.4), (0.3, 0.6))
    user.call_sees(lambda rgb: rgb[150, 190:195, 1].min() < 110)
    user.press(Key.Key_Z, CTRL)
    rgb = user.call_sees(lambda rgb: near(rgb[150, 190:195], WHITE).all())
    assert not near(rgb[180, 192], WHITE)
    user.click("Laser")
    user.drag((0.5, 0.7), (0.5, 0.75))
    user.call_sees(lambda rgb: near(rgb[270, 320], (255, 40, 40), 30))
    user.press(Key.Key_Escape)
    user.call_sees_color(WHITE, (270, 320))
    assert user.session.settings.layout == "beside"


def test_notes_follow_the_talk_tear_off_and_leave_a_shared_screen(desktop, user, quiz):
    desktop.open("Editor", CYAN, (0, 0, *SCREEN))
    user.drop(quiz)
    user.turn_to("Notes")
    notes, upcoming = user.find("Notes"), user.find("What comes next")
    user.wait(lambda: notes.toPlainText() == "Say <b>héllo</b>\nthen begin")
    assert "Next slide" in user.reads() and not upcoming.pixmap().isNull()

    user.click("Tear off the notes")
    assert notes.window() is not user.window and notes.isVisible()
    user.qtbot.keyClick(notes.window(), Key.Key_PageDown)
    user.wait(lambda: notes.toPlainText() == "Wait for hands")
    rgb = user.call_sees(lambda rgb: near(rgb, RED, 50).any())
    assert not near(rgb, GREEN, 50).any()

    send_command("share", "screen")
    user.wait(lambda: user.session.props.shared)
    assert "put away" in notes.toPlainText() and upcoming.pixmap().isNull()
    user.click("Stop sharing")
    user.wait(lambda: notes.toPlainText() == "Wait for hands")
    notes.window().close()
    assert notes.window() is user.window


def test_a_shared_screen_puts_the_views_of_the_room_away(desktop, user):
    user.turn_to("Cut-out")
    zone = user.find("Zone")
    user.click("Zone")
    send_command("share", "screen")
    user.wait(lambda: user.session.props.shared)
    assert not (zone.isVisible() or zone.isChecked())


def test_choose_a_window_from_thumbnails_and_zoom_into_it(desktop, user):
    desktop.open("Editor", BLUE, (0, 0, *SCREEN))
    desktop.open("Terminal", CYAN, (0, 0, 320, 180))
    user.click("Share")
    tiles = user.find("Screens and windows").model()
    shown = {tiles.item(row).text(): tiles.item(row) for row in range(tiles.rowCount())}
    assert list(shown) == ["Screen 1", "Editor", "Terminal"]
    assert (
        shown["Editor"].data(Qt.ItemDataRole.DecorationRole).pixelColor(9, 9).getRgb()[:3] == BLUE
    )
    user.click_tile("Screens and windows", "Screen 1")
    user.call_sees(lambda rgb: near(rgb[5, 5], CYAN) and near(rgb[5, -5], BLUE))
    user.click("Zoom")
    user.drag((0.05, 0.05), (0.45, 0.45))
    assert shows_speaker(user.call_sees(lambda rgb: near(rgb[5, [5, -5]], CYAN).all()))
    user.click("Stop sharing")
    user.call_sees_color(BACKGROUND)


def test_record_off_air_with_the_microphone_open_only_when_needed(
    sound, launch, tmp_path, monkeypatch
):
    monkeypatch.setattr(platformdirs, "user_videos_path", lambda: tmp_path / "Videos")
    user = launch()
    user.wait(lambda: user.session.status.fps)
    assert not sound.listeners
    user.turn_to("Setup")
    user.choose("Microphone", f"Sine source at {TONE_HZ} Hz")
    user.wait(lambda: user.find("Microphone level").value() > 30)
    user.turn_to("Look")
    user.wait(lambda: not sound.listeners)

    user.click("Record")
    path = user.session.status.recording
    user.wait(lambda: (film := film_so_far(path)) and film.loud.sum() > 10)
    assert "RECORDING" in user.reads()
    user.click("Pause the recording")
    user.wait(lambda: not sound.listeners)
    assert any("paused" in one.text() for one in user.window.findChildren(QPushButton))
    user.click("Stop recording")
    user.wait(lambda: "Saved" in user.reads())
    (film,) = map(Film, (tmp_path / "Videos").iterdir())
    assert shows_speaker(film.pictures[-1]) and not user.camera.frames
    assert film.pitch_hz == pytest.approx(TONE_HZ, abs=3)
