"""The methods as the window offers them."""

from PySide6.QtCore import Qt

from segmentation.methods import METHODS
from tests.methods.rig import PAPERS, need
from tests.pipeline.rig import room_pixels, shows_speaker, speaker_pixels

Key = Qt.Key


def open_advanced(user):
    user.turn_to("Cut-out")
    user.click("Advanced")


def test_each_method_has_its_own_sliders_and_keeps_their_values(launch):
    user = launch()
    open_advanced(user)
    for method in PAPERS:
        user.choose("Method", method)
        for parameter in METHODS[method].parameters:
            user.press(Key.Key_Home, on=parameter.label)
        assert METHODS[method].summary in user.reads()
    assert user.session.settings.parameters == {
        method: {one.name: one.low for one in METHODS[method].parameters} for method in PAPERS
    }


def test_a_slider_changes_what_the_call_sees(user, world):
    world.depth_spill_px = 2
    open_advanced(user)
    user.choose("Method", "boucher")
    user.press(Key.Key_Home, on=METHODS["boucher"].parameters[1].label)
    user.call_sees(lambda rgb: room_pixels(rgb).sum() > 200)  # raw depth, with its fat rim


def test_a_method_that_lacks_its_input_says_so_and_the_backdrop_stays_on_air(user):
    need("lgc")
    open_advanced(user)
    for method, lack in ("lgc", "needs a stereo camera"), ("background-cut", "needs a scan"):
        user.choose("Method", method)
        user.wait(lambda lack=lack: f"This method {lack}" in user.reads())
        assert not room_pixels(user.call_sees(lambda rgb: not speaker_pixels(rgb).any())).any()
    user.choose("Method", "gmm")
    user.call_sees(shows_speaker)
    assert user.camera.opened == 1


def test_a_method_that_lacks_its_extra_says_how_to_get_it(user, monkeypatch):
    monkeypatch.setattr("app.extras.has_graph_cut", lambda: False)
    open_advanced(user)
    user.choose("Method", "temporal")
    user.wait(lambda: ".[graph-cut]" in user.reads())
    assert not room_pixels(user.call_sees(lambda rgb: not speaker_pixels(rgb).any())).any()
    user.choose("Method", "fusion")
    user.call_sees(shows_speaker)


def test_without_depth_the_window_hides_what_needs_it(user):
    user.turn_to("Cut-out")
    assert "Reach" in user.reads() and "hair detail, high a clean edge" in user.reads()
    user.choose("Quality", "Light")
    assert user.session.settings.quality == "light"
    user.session.change(depth=False)
    user.wait(lambda: "Reach" not in user.reads())
    user.session.change(depth=True)
    user.wait(lambda: "Reach" in user.reads())
