"""No pixel of the speaker's notes is shown, unless the user says that there are none."""

import pytest
from PIL import Image

from app.errors import UserError
from app.settings import Settings
from app.stage.decks import open_deck
from app.storage.settings import SettingsStore
from tests.stage.rig import BLUE, RED, near, wait_for, write_deck, write_deck_with_notes


@pytest.mark.parametrize("slide_pt", [(454, 255), (363, 272), (454, 284)])
@pytest.mark.parametrize("place", ["right", "bottom"])
def test_beamer_s_notes_are_left_out_with_a_message(rig, tmp_path, place, slide_pt):
    stage = rig(slides=write_deck_with_notes(tmp_path / "a.pdf", place, slide_pt=slide_pt), page=2)
    shown = stage.backdrop()
    assert near(shown[:, 45:-45], BLUE).all() and not near(shown, RED, 90).any()
    assert "notes" in stage.stage.slides.notice and "--notes" in stage.stage.slides.notice


@pytest.mark.parametrize(
    ("place", "heading"), [("left", True), ("top", True), ("right", False), ("bottom", False)]
)
def test_a_deck_in_doubt_shows_nothing_until_the_user_has_chosen(rig, tmp_path, place, heading):
    deck = write_deck_with_notes(tmp_path / "a.pdf", place, heading)
    with pytest.raises(UserError, match="may be your notes"):
        rig(slides=deck).picture()
    stage = rig(live=True, slides=deck, page=2)
    stage.picture()
    assert "--notes" in wait_for(lambda: stage.stage.problem)
    assert not stage.backdrop().any()
    stage.set(notes=place)
    wait_for(lambda: near(stage.backdrop(), BLUE).all() and not stage.stage.problem)
    thumbnail = wait_for(lambda: [t for t in [stage.stage.slides.thumbnail(2)] if t is not None])
    assert near(thumbnail[0], BLUE, 40).all()
    stage.set(notes="none")
    wait_for(lambda: near(stage.backdrop(), RED).any())


def test_no_sliver_of_the_notes_shows_at_the_cut(rig, tmp_path):
    deck = write_deck_with_notes(tmp_path / "a.pdf", "right", slide_pt=(453.545, 255.12))
    assert near(rig(slides=deck, page=2).backdrop(), BLUE, 3).all()


def test_pages_exported_as_pictures_lose_their_notes_too(rig, tmp_path):
    deck = open_deck(write_deck_with_notes(tmp_path / "a.pdf", "right"))
    Image.fromarray(deck.render(2, (1280, 360))).save(tmp_path / "1.png")
    deck.close()
    assert near(rig(slides=tmp_path).backdrop()[:, :-4], BLUE).all()
    Image.new("RGB", (40, 60)).save(tmp_path / "2.png")  # now it is a panorama among photographs
    assert near(rig(slides=tmp_path).backdrop(), RED, 40).any()


@pytest.mark.parametrize("size_pt", [(960, 540), (1260, 540), (595, 842), (612, 792)])
def test_an_ordinary_page_is_whole(rig, tmp_path, size_pt):
    stage = rig(slides=write_deck(tmp_path / "a.pdf", [BLUE], size_pt))
    assert near(stage.backdrop()[90, 160], BLUE) and not stage.stage.slides.notice


def test_the_choice_belongs_to_its_deck():
    chosen = Settings(slides="a.pdf", notes="none")
    assert chosen.changed(slides="a.pdf", page=2).notes == "none"
    assert chosen.changed(slides="b.pdf").notes == "auto"
    SettingsStore({}).save(chosen)
    assert SettingsStore({}).settings.notes == "none"
    other = SettingsStore({"slides": "b.pdf"})
    assert other.settings.notes == "auto"
    other.save(other.settings.changed(notes="left"))
    assert SettingsStore({}).settings.notes == "none"
