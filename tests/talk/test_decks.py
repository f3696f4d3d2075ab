"""Builds, notes and ink, from the deck to the call."""

import subprocess
from contextlib import closing

import pytest
from pptx import Presentation

from app.errors import UserError
from app.pipeline.actions import act
from app.pipeline.control import ControlServer
from app.stage.slides import DeckFile, Slides
from assets.sample_deck import box, pdf, text
from tests.pipeline.rig import shows_speaker, speaker_pixels, wait_until
from tests.stage.rig import BLACK, BLUE, GREEN, RED, WHITE, box_of, near, write_deck


def opened(path, notes="auto"):
    return closing(Slides(DeckFile(path, notes), (320, 180), 1, live=False))


def test_each_click_of_a_pptx_is_a_step(rig, quiz):
    session = rig.open(slides=quiz, layout="slide-only", size=(480, 270), page=2)
    questions = set()

    def shows(*colors):
        rgb = rig.tick()
        there = tuple(one for one in (RED, GREEN, BLUE) if near(rgb, one, 40).sum() > 30)
        return there == colors and [box_of(rgb, RED)]

    for colors in [(RED,), (RED, GREEN), (RED, GREEN, BLUE), (RED, GREEN)]:
        questions.update(wait_until(lambda colors=colors: shows(*colors)))
        assert session.settings.page == 2 and act(session, "notes", None) == "Wait for hands"
        act(session, "next", None)
    assert len(questions) == 1  # it has not moved
    assert (session.settings.page, session.slides.count) == (3, 3)
    act(session, "previous", None)
    wait_until(lambda: shows(RED, GREEN))
    act(session, "page", "2")
    wait_until(lambda: shows(RED))
    assert near(rig.tick()[200:], WHITE, 4).all()  # no trace of the answer
    assert session.slides.notes(1).text == "Say <b>héllo</b>\nthen begin"
    assert len(Presentation(quiz).slides) == 4


def test_an_odp_has_its_notes(quiz):
    profile = f"-env:UserInstallation={(quiz.parent / 'profile').as_uri()}"
    command = "soffice", profile, "--headless", "--convert-to", "odp", quiz.name
    subprocess.run(command, cwd=quiz.parent, check=True, capture_output=True)
    with opened(quiz.with_suffix(".odp")) as slides:
        notes = [slides.notes(page).text for page in (1, 2, 3)]
    assert notes == ["Say <b>héllo</b>\nthen begin", "Wait for hands", ""]


def test_a_pdf_s_comments_are_notes_and_stay_off_the_slide(tmp_path):
    from pypdfium2 import PdfDocument, raw

    document = PdfDocument(write_deck(tmp_path / "plain.pdf", [BLUE]))
    page = document[0]
    comment = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_TEXT)
    raw.FPDFAnnot_SetRect(comment, raw.FS_RECTF(500, 300, 560, 240))
    words = (raw.FPDF_WCHAR * 16)(*map(ord, "Pause, café"))
    raw.FPDFAnnot_SetStringValue(comment, b"Contents", words)
    raw.FPDFPage_CloseAnnot(comment)
    document.save(tmp_path / "commented.pdf")
    document.close()
    with opened(tmp_path / "commented.pdf") as slides, opened(tmp_path / "plain.pdf") as plain:
        assert slides.notes(1).text == "Pause, café"
        assert (slides.page(1).i420 == plain.page(1).i420).all()


def test_beamer_s_half_is_the_note_without_its_heading(tmp_path):
    slide = text("000000", 20, 120, 20, "On air")
    half = box("e6e6e6", 448, 0, 448, 252) + box("cccccc", 448, 189, 448, 63)
    half += text("000000", 460, 235, 8, "Heading") + text("000000", 470, 120, 12, "Only for me")
    (path := tmp_path / "beamer.pdf").write_bytes(pdf([slide + half], (896, 252)))
    with opened(path) as slides:
        note = slides.notes(1)
    assert note.text == "Only for me" and near(note.picture, (230, 230, 230)).mean() > 0.95


def test_ctl_moves_about_a_deck_and_draws_on_it(rig, downstage, tmp_path):
    session = rig.open(slides=write_deck(tmp_path / "deck.pdf", [BLUE, WHITE]), size=(640, 360))

    def ctl(*words):
        assert downstage("ctl", *words) == (0, "", [])
        return rig.tick(15)

    with ControlServer(session):
        wait_until(lambda: near(rig.tick(), BLUE).mean() > 0.5)
        ctl("page", "2")
        wait_until(lambda: near(rig.tick(), WHITE).mean() > 0.5)
        clean = rig.tick(15)
        inked = ctl("pen", "0.1,0.8", "0.9,0.8")
        assert near(inked[288, [80, 560]], (229, 36, 44), 30).all()
        assert speaker_pixels(clean)[288, 320] and near(inked[288, 320], clean[288, 320], 2)
        assert near(ctl("highlighter", "0.1,0.5")[180, 64], (255, 243, 153))
        assert not near(ctl("previous")[288, 80], (229, 36, 44), 30)
        assert near(ctl("next")[288, 80], (229, 36, 44), 30)
        assert near(ctl("erase")[288, 80], WHITE)
        ctl("undo")
        assert near(ctl("undo")[[288, 180], [80, 64]], WHITE).tolist() == [False, True]
        assert near(ctl("laser", "0.9,0.2")[72, 576], (255, 40, 40), 30)
        assert near(ctl("laser", "none")[72, 576], WHITE)

        assert near((blank := ctl("blank"))[100, 20], BLACK) and shows_speaker(blank)
        assert near(ctl("blank")[100, 20], WHITE)
        assert not near(alone := ctl("layout", "just-me"), WHITE).any() and shows_speaker(alone)
        assert near(ctl("layout", "left")[100, 600], WHITE)
        ctl("stop")
        assert not session.status.on_air
        assert shows_speaker(ctl("start")) and session.status.on_air


@pytest.mark.parametrize(
    ("action", "argument", "reason"),
    [
        ("page", "3", "Choose 1 to 2"),
        ("page", "two", "no page two"),
        ("page", None, "Say page N"),
        ("layout", "middle", "'just-me'"),
        ("pen", "0.5,nan", "X,Y"),
        ("record", "pause", "Nothing is being recorded"),
        ("record", "talk.avi", "ends in .mp4"),
        ("dance", None, "Say one of: next"),
    ],
)
def test_ctl_says_what_it_takes(rig, tmp_path, action, argument, reason):
    session = rig.open(slides=write_deck(tmp_path / "deck.pdf", [BLUE, WHITE]))
    wait_until(lambda: rig.tick() is not None and session.slides)
    with pytest.raises(UserError, match=reason):
        act(session, action, argument)
