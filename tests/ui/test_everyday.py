import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QWindow

from app.ui.fields import Slider
from assets.sample_deck import SAMPLE_DECK
from tests.pipeline.rig import BACKDROP, room_pixels, shows_speaker, speaker_pixels

Key = Qt.Key


def test_one_key_and_the_tray_go_away_and_come_back(user, world):
    user.press(Key.Key_A)
    user.call_sees(lambda rgb: rgb.min(2).max() > 180 and not shows_speaker(rgb))
    user.wait(lambda: world.open_cameras == 0)
    user.pick("Be right back")
    assert shows_speaker(user.call_sees(shows_speaker))


def test_a_name_goes_on_air_once_it_is_entered(user, qtbot):
    user.turn_to("Speaker")
    qtbot.keyClicks(user.find("Name"), "Ada Byron")
    assert (user.session.settings.name, user.session.settings.away) == ("", False)
    user.press(Key.Key_Return, on="Name")
    user.call_sees(lambda rgb: rgb[-8, 4:12].max(1).min() < 70)
    assert user.session.settings.name == "Ada Byron"


def test_no_effect_is_marked_and_is_gone_at_the_next_start(user, launch):
    user.click_tile("Backgrounds", "Blur")
    user.press(Key.Key_Home, on="Blur strength")
    assert "Writing over 2% of the height may be read." in user.reads()
    user.click_tile("Backgrounds", "No effect")
    user.call_sees(lambda rgb: room_pixels(rgb).mean() > 0.5)
    assert "your room is visible" in user.reads()
    again = launch()
    assert again.session.settings.background != "none" and "is visible" not in again.reads()


def test_an_area_is_drawn_on_the_preview_and_remembered(user, launch):
    user.turn_to("Cut-out")
    user.click("Never show an area")
    user.wait(lambda: user.previews(0.1, 0.1)[1] not in range(66, 75))
    user.drag((0.02, 0.02), (0.5, 0.995))
    user.call_sees(lambda rgb: shows_speaker(rgb) and not speaker_pixels(rgb)[:, :94].any())
    again = launch(background=BACKDROP).go_on_air()
    assert not speaker_pixels(again.call_sees(shows_speaker))[:, :94].any()
    again.turn_to("Cut-out")
    again.click("Remove the last never-show area")
    again.call_sees(lambda rgb: speaker_pixels(rgb)[:, :90].any())


def test_backdrop_and_zoom_stay_on_the_preview(user):
    user.turn_to("Cut-out")
    user.click("Black")
    user.wait(lambda: max(user.previews(0.4, 0.3)) < 9)
    user.click("Zoom")
    user.wait(lambda: user.previews(0.4, 0.3)[0] > 150)  # the head now reaches there
    assert np.abs(user.call_sees(shows_speaker)[32, 76].astype(int) - (60, 70, 120)).max() < 6
    user.click("Result")
    assert not user.find("Zoom").isChecked()
    assert all(slider.note.text() for slider in user.window.findChildren(Slider))


def test_the_compact_window_is_small_on_top_and_runs_the_talk(launch):
    user = launch(background=BACKDROP, slides=SAMPLE_DECK, microphone="none").go_on_air()
    window, full = user.window, user.window.size()
    user.click("Compact window")
    # Qt's offscreen platform activates a window again only after another has had the focus.
    (other := QWindow()).show()
    user.wait(other.isActive)
    window.activateWindow()
    user.wait(lambda: user.session.slides and window.isActiveWindow())
    other.destroy()
    assert window.width() == 360 and window.height() < 400 and window.preview.isVisible()
    assert window.windowFlags() & Qt.WindowType.WindowStaysOnTopHint
    user.click("Next page")
    user.press(Key.Key_PageDown)
    user.press(Key.Key_B, Qt.KeyboardModifier.ControlModifier)
    user.click("Be right back")
    settings = user.session.settings
    assert (settings.page, settings.hidden, settings.away) == (3, True, True)
    assert user.find("Record") and user.find("Stop virtual camera").isChecked()
    user.click("Full window")
    assert window.height() == full.height() and user.find("Slides")
    assert not window.windowFlags() & Qt.WindowType.WindowStaysOnTopHint
