"""From a real X server to the pixels that the call gets."""

import time

import pytest

from app import sharing
from app.errors import UserError
from app.pipeline.actions import act
from app.settings import Settings
from app.sharing import qt
from app.sharing.desktop import Surface, find
from app.storage.settings import SettingsStore
from tests.pipeline.rig import BACKDROP, shows_speaker, wait_until
from tests.stage.rig import BLUE, WHITE, YELLOW, box_of, near, write_deck
from tests.talk.servers import SCREEN

CYAN, BACKGROUND = (30, 210, 220), tuple(bytes.fromhex(BACKDROP[1:]))
ALL, LEFT_HALF = (0, 0, *SCREEN), (0, 0, SCREEN[0] // 2, SCREEN[1])


@pytest.fixture
def call(desktop, rig):
    """Runs the session until a frame meets the condition. No frame may show `never`."""

    def sees(condition, never=None):
        def met():
            rgb = rig.tick()
            assert never is None or not near(rgb, never, 30).any()
            return [rgb] if condition(rgb) else None

        return wait_until(met, 60)[0]

    return sees


def mostly(color, share=0.5):
    return lambda rgb: near(rgb, color).mean() > share


def test_a_screen_is_live_behind_the_speaker_in_every_layout(desktop, rig, call):
    window = desktop.open("Editor", BLUE, ALL)
    session = rig.open(share="screen")
    for layout in ("full", "left", "right", "bubble", "beside"):
        act(session, "layout", layout)
        rig.tick(15)
        for color in (CYAN, BLUE):
            desktop.paint(window, color)
            call(lambda rgb, color=color: mostly(color, 0.3)(rgb) and shows_speaker(rgb))
    act(session, "layout", "just-me")
    call(mostly(BACKGROUND))


def test_a_still_screen_is_not_read_again_but_the_cursor_moves(desktop, rig, call):
    desktop.open("Editor", BLUE, ALL)
    session = rig.open(share="screen:1", layout="slide-only", size=SCREEN)
    for x, y in ((100, 50), (500, 200), (0, 0)):
        desktop.point(x, y)

        def cursor_is_there_alone(rgb, x=x, y=y):
            left, top, width, height = box_of(rgb, WHITE, 90)
            return width and max(abs(left - x), abs(top - y)) < 12 and max(width, height) < 32

        call(cursor_is_there_alone)
    shared = session.props.shared
    rig.tick(10)
    assert session.props.shared is shared


def test_a_region_fills_the_picture_and_ink_keeps_its_place_in_it(desktop, rig, call):
    desktop.open("Editor", BLUE, ALL)
    desktop.open("Code", CYAN, (320, 180, 160, 90))
    session = rig.open(share="screen", layout="slide-only")
    call(mostly(BLUE))
    act(session, "pen", "0.625,0.625")
    act(session, "region", "0.5,0.5,0.25,0.25")
    rgb = call(mostly(CYAN, 0.98))
    assert not near(rgb[53:56, 95:98], CYAN).all()
    act(session, "region", "all")
    call(mostly(BLUE))


def test_a_window_shows_alone_and_nothing_takes_its_place(desktop, rig, call, tmp_path):
    desktop.open("Mail", YELLOW, ALL)
    window = desktop.open("Démo - Editor", BLUE, (40, 20, 320, 180))
    desktop.open("Chat", YELLOW, (200, 100, 320, 180))
    deck = write_deck(tmp_path / "deck.pdf", [YELLOW])
    session = rig.open(share="window:démo", layout="slide-only", slides=deck)
    call(mostly(BLUE, 0.99), never=YELLOW)
    desktop.paint(window, CYAN)
    call(mostly(CYAN, 0.99), never=YELLOW)

    desktop.hide(window)
    call(mostly(BACKGROUND, 0.99), never=YELLOW)
    assert "minimised" in session.status.problems[0]
    desktop.show(window)
    call(mostly(CYAN, 0.99), never=YELLOW)

    desktop.close(window)
    desktop.open("Démo - Editor", YELLOW, (40, 20, 320, 180))
    call(lambda _: "has gone" in " ".join(session.status.problems), never=YELLOW)
    end_s = time.monotonic() + 0.5
    assert mostly(BACKGROUND, 0.99)(call(lambda _: time.monotonic() > end_s, never=YELLOW))
    act(session, "share", "window:démo")  # the user asks again
    call(mostly(YELLOW))


def test_a_covered_window_whose_program_hangs_does_not_show_its_cover(desktop, rig, call):
    window = desktop.open("Editor", BLUE, (40, 20, 320, 180))
    desktop.core.ChangeWindowAttributesChecked(window, desktop.proto.CW.BackPixmap, [0]).check()
    desktop.open("Chat", YELLOW, (200, 100, 320, 180))
    rig.open(share="window:Editor", layout="slide-only")
    call(mostly(BLUE), never=YELLOW)


def test_downstage_s_own_windows_are_neither_offered_nor_seen(desktop, rig, call):
    desktop.open("Editor", BLUE, ALL)
    notes = desktop.open("Downstage: notes", YELLOW, LEFT_HALF, program="Downstage")
    session = rig.open(share="screen", layout="slide-only")
    call(mostly(BLUE, 0.45), never=YELLOW)
    rig.tick(5)
    shared = session.props.shared
    desktop.paint(notes, YELLOW)  # as the preview does on each frame
    rig.tick(5)
    assert session.props.shared is shared
    for x in range(0, 320, 16):
        desktop.core.ConfigureWindowChecked(notes, desktop.proto.ConfigWindow.X, [x]).check()
        call(lambda _: True, never=YELLOW)
    desktop.close(notes)
    call(mostly(BLUE, 0.99), never=YELLOW)
    desktop.open("Downstage: notes", YELLOW, LEFT_HALF, program="Downstage")
    act(session, "share", "window:notes")
    call(lambda _: "No window has" in " ".join(session.status.problems), never=YELLOW)


def test_qt_s_capture_shows_a_screen_and_a_window(desktop, rig, call, monkeypatch):
    """It is what the other systems use."""
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")
    monkeypatch.setattr(sharing, "open_desktop", qt.connect)
    desktop.open("Mail", BLUE, ALL)
    window = desktop.open("Editor", CYAN, (0, 0, 320, 180))
    session = rig.open(share="screen", layout="slide-only")
    call(lambda rgb: mostly(BLUE)(rgb) and mostly(CYAN, 0.2)(rgb))
    act(session, "share", "window:Editor")
    call(mostly(CYAN, 0.99), never=BLUE)
    desktop.close(window)
    call(mostly(BACKGROUND, 0.99), never=BLUE)


def test_a_title_must_name_one_window():
    titles = "Notes", "Notes - old", "Terminal 1", "Terminal 2"
    surfaces = [Surface("screen:1", "Screen 1")]
    surfaces += [Surface(f"window:{number:#x}", title) for number, title in enumerate(titles)]
    assert find(surfaces, "window:Notes").title == "Notes"
    assert find(surfaces, "window:0x3").title == "Terminal 2"
    for share, reason in [("window:term", "Several windows"), ("screen:2", "Choose 1 to 1")]:
        with pytest.raises(UserError, match=reason):
            find(surfaces, share)


def test_a_share_is_not_remembered():
    store = SettingsStore({})
    store.save(store.settings.changed(share="screen", region="0,0,.5,.5", layout="left"))
    assert SettingsStore({}).settings == Settings(layout="left")


@pytest.mark.parametrize(
    ("option", "value", "reason"),
    [
        ("--share", "desktop", "write screen, screen:N"),
        ("--share", "screen:3", "no screen 3"),
        ("--share", "window:Gone", 'No window has "Gone"'),
        ("--region", "0.8,0,0.5,1", "inside the picture"),
    ],
)
def test_run_refuses_what_it_cannot_share(desktop, downstage, option, value, reason):
    status, _, errors = downstage(
        "run", "--source=demo", "--no-model", "--device=none", option, value
    )
    assert status == 1 and reason in errors[-1]
