import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from PIL import Image

from app.errors import UserError
from app.stage import decks, office
from app.stage.hands import Hands, Signals
from app.stage.painter import Disc
from app.stage.still import yuv
from assets.sample_deck import SAMPLE_DECK, box, pdf
from tests.stage.rig import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    SPEAKER,
    WHITE,
    box_of,
    near,
    wait_for,
    write_deck,
)

COLORS = [RED, GREEN, BLUE]
KEY = f"<{'1' * 64}>"
LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {KEY} /U {KEY} >> "


def shows(stage, color):
    return near(stage.backdrop()[-10, 160], color)


@pytest.fixture
def deck(tmp_path):
    return write_deck(tmp_path / "-my déck.PDF", COLORS)


@pytest.fixture
def rendered(monkeypatch):
    """The pages that have been rendered, in order."""
    pages, render = [], decks.Pdf.render

    def noting(self, page, room):
        pages.append(page)
        return render(self, page, room)

    monkeypatch.setattr(decks.Pdf, "render", noting)
    return pages


def test_the_page_asked_for_stands_behind_the_speaker(rig, deck):
    stage = rig(slides=deck, page=2)
    made = stage.rgb()
    assert near(made[-1, -1], GREEN) and near(made[0, 0], WHITE) and near(made[72, 160], SPEAKER)
    assert near(stage.set(page=3).rgb()[-1, -1], BLUE)
    with pytest.raises(UserError, match="no page 4"):
        stage.set(page=4).picture()
    assert near(stage.set(slides=None).rgb()[-1, -1], BLACK)


@pytest.mark.parametrize(
    ("size_pt", "expected"),
    [
        ((720, 540), (40, 0, 240, 180)),
        ((300, 600), (114, 0, 90, 180)),
        ((800, 200), (0, 50, 320, 80)),
    ],
)
def test_a_page_is_letterboxed(rig, tmp_path, size_pt, expected):
    shown = rig(slides=write_deck(tmp_path / "a.pdf", [RED], size_pt), notes="none").backdrop()
    assert box_of(shown, RED) == expected


def test_a_small_page_is_sharp_at_the_output_size(rig, tmp_path):
    lines = "".join(box("000000", x / 4, 0, 0.25, 180) for x in range(0, 1280, 2))
    (tmp_path / "a.pdf").write_bytes(pdf([lines], (320, 180)))
    row = rig((1280, 720), slides=tmp_path / "a.pdf").backdrop()[360, :, 0]
    assert row[::2].max() < 10 and row[1::2].min() > 245


def test_a_folder_is_in_natural_order(rig, tmp_path):
    for name, color in zip(("Slide2.PNG", "slide10.jpg", "Slide11.png"), COLORS, strict=True):
        Image.new("RGB", (40, 30), color).save(tmp_path / name)
    for litter in "._Slide2.PNG", "notes.txt":
        (tmp_path / litter).write_text("no picture")
    stage = rig(slides=tmp_path)
    assert all(shows(stage.set(page=page), color) for page, color in enumerate(COLORS, 1))
    assert stage.stage.slides.count == 3


def test_a_long_deck_renders_only_the_likely_pages_and_turns_on_the_next_frame(
    rig, tmp_path, rendered
):
    deck = write_deck(tmp_path / "long.pdf", (COLORS * 167)[:500])
    stage = rig(live=True, slides=deck, page=100)
    wait_for(lambda: shows(stage, RED) and 500 in rendered)
    assert len(rendered) <= 8
    assert near(stage.set(page=101).rgb()[-1, -1], GREEN)
    assert near(stage.set(page=99).rgb()[-1, -1], BLUE)
    wait_for(lambda: shows(stage.set(page=301), RED))
    wait_for(lambda: shows(stage.set(page=101), GREEN))
    assert rendered.count(101) == 2  # the cache let it go


def test_thumbnails_come_without_waiting(rig, deck):
    stage = rig(live=True, slides=deck)
    wait_for(lambda: shows(stage, RED))
    slides = stage.stage.slides
    assert slides.thumbnail(3) is None
    wait_for(lambda: slides.thumbnail(3) is not None)
    assert slides.thumbnail(3).shape == (144, 256, 3) and near(slides.thumbnail(3)[-1, -1], BLUE)


def test_a_deck_that_changes_reloads_and_keeps_its_page(rig, deck):
    stage = rig(live=True, slides=deck, page=3)
    wait_for(lambda: shows(stage, BLUE))
    deck.write_bytes(b"%PDF half saved")
    assert "damaged" in wait_for(lambda: stage.stage.problem)
    wait_for(lambda: shows(stage.set(page=2), GREEN))  # the old deck still turns
    write_deck(deck, [GREEN, RED, GREEN, GREEN])
    wait_for(lambda: shows(stage, RED) and not stage.stage.problem)
    assert stage.stage.slides.count == 4
    write_deck(deck, [BLUE])
    wait_for(lambda: shows(stage, BLUE))
    deck.unlink()
    assert "does not exist" in wait_for(lambda: stage.stage.problem) and shows(stage, BLUE)


def test_one_bad_page_leaves_the_one_before_on_air(rig, tmp_path):
    Image.new("RGB", (32, 18), RED).save(tmp_path / "1.png")
    (tmp_path / "2.png").write_text("no picture")
    stage = rig(live=True, slides=tmp_path)
    wait_for(lambda: shows(stage, RED))
    wait_for(lambda: shows(stage.set(page=2), RED) and "2.png is damaged" in stage.stage.problem)
    assert shows(stage.set(page=1), RED) and not stage.stage.problem


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", None, "does not exist"),
        ("a.pptx", None, "does not exist"),
        ("a.pdf", b"", "is empty"),
        ("a.pptx", b"", "is empty"),
        ("a.pdf", pdf([]), "has no pages"),
        ("a.pdf", pdf([""])[:80], "damaged"),
        ("a.pptx", b"PK and no more", "damaged"),
        ("a.key", b"PK and no more", "not a PDF, PPTX or ODP"),
        ("a.pdf", pdf([""], trailer=LOCK), "password"),
        ("a.pptx", office.COMPOUND_FILE + bytes(500), "password"),
        ("a.pdf", pdf([""] * 5001), "limit is 5000"),
        ("a.pdf", pdf([""], (900_000, 900_000)), "200 inches"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_deck_is_named_and_the_last_good_one_stays(rig, deck, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        rig(slides=tmp_path / name).picture()
    stage = rig(live=True, slides=deck)
    wait_for(lambda: shows(stage, RED))
    stage.set(slides=tmp_path / name).picture()
    assert cause in wait_for(lambda: stage.stage.problem) and shows(stage, RED)


def test_an_empty_folder_is_refused(rig, tmp_path):
    with pytest.raises(UserError, match="holds no pictures"):
        rig(slides=tmp_path).picture()


def test_without_libreoffice_the_message_says_so(rig, tmp_path, monkeypatch):
    zipfile.ZipFile(tmp_path / "a.pptx", "w").close()
    monkeypatch.setattr(office, "find_office", lambda: None)
    with pytest.raises(UserError, match="needs LibreOffice"):
        rig(slides=tmp_path / "a.pptx").picture()


def flat_odp(colors):
    spaces = {
        **{name: name for name in ("office", "style")},
        **{"draw": "drawing", "svg": "svg-compatible"},
    }
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    styles = "".join(
        f'<style:style style:name="s{i}" style:family="graphic"><style:graphic-properties '
        f'draw:fill="solid" draw:fill-color="#{bytes(color).hex()}"/></style:style>'
        for i, color in enumerate(colors)
    )
    pages = "".join(
        f'<draw:page><draw:rect draw:style-name="s{i}" svg:x="0cm" svg:y="0cm" svg:width="40cm" '
        'svg:height="40cm"/></draw:page>'
        for i in range(len(colors))
    )
    return (
        f'<?xml version="1.0"?><office:document {declared} office:version="1.2" '
        'office:mimetype="application/vnd.oasis.opendocument.presentation">'
        f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>"
        f"<office:presentation>{pages}</office:presentation></office:body></office:document>"
    )


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_real_pptx_is_converted(rig, tmp_path):
    (tmp_path / "-tälk 1.fodp").write_text(flat_odp(COLORS))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pptx", "./-tälk 1.fodp"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    stage = rig(slides=tmp_path / "-tälk 1.pptx", page=2)
    assert shows(stage, GREEN) and shows(stage.set(page=3), BLUE)
    assert "Animations" in office.conversion_notice(stage.stage.slides.path)


def test_the_sample_deck_has_five_different_pages(rig):
    stage = rig(slides=SAMPLE_DECK)
    pages = [stage.set(page=page).backdrop() for page in range(1, 6)]
    assert len(np.unique(pages, axis=0)) == stage.stage.slides.count == 5


def test_a_filled_form_shows_what_was_filled_in(rig, tmp_path):
    field = "/Subtype /Widget /FT /Tx /T (name) /V (FILLED) /F 4 /Rect [50 100 900 400]"
    (tmp_path / "form.pdf").write_text(f"""%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [4 0 R] >> >> endobj
2 0 obj << /Type /Pages /Count 1 /Kids [3 0 R] >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 960 540] /Annots [4 0 R] >> endobj
4 0 obj << /Type /Annot {field} /DA (/Helv 200 Tf 1 0 0 rg) >> endobj
trailer << /Root 1 0 R >>
""")
    assert near(rig(slides=tmp_path / "form.pdf").backdrop(), (255, 0, 0), 60).mean() > 0.02


def test_the_fingertip_dot_shows_only_on_a_slide(rig, tmp_path, monkeypatch):
    dot = Disc(0.1, 0.5, (0.05,) * 3, (yuv(RED),) * 3, 1.0)
    monkeypatch.setattr(Hands, "read", lambda *_: Signals(dot))
    stage = rig(pointer=True)
    assert near(stage.rgb()[90, 32], BLACK)
    assert near(stage.set(slides=write_deck(tmp_path / "a.pdf", [BLUE])).rgb()[90, 32], RED)
