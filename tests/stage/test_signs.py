import numpy as np
import pytest
from PIL import Image

from app.errors import UserError
from app.stage.signs.artwork import Words, draw_tag
from tests.marks import wine_lacks
from tests.stage.rig import BLUE, GREEN, RED, SPEAKER, WHITE, box_of, near, wait_for, write_deck

HALF_RED = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10"><path d="M0 0h10v10H0z" fill="#dc1e1e"/></svg>'  # noqa: E501


@pytest.fixture(params=["png", "svg"])
def logo(request, tmp_path):
    """Red on the left, and clear on the right, where a PNG holds a green that must not show."""
    path = tmp_path / f"logo é.{request.param}"
    if request.param == "svg":
        path.write_text(HALF_RED)
    else:
        image = Image.new("RGBA", (200, 100), (*GREEN, 0))
        image.paste((*RED, 255), (0, 0, 100, 100))
        image.save(path)
    return path


def tag(name, title=""):
    return draw_tag(Words((name, title)), (1280, 720)).planes.y


def test_a_logo_keeps_its_transparency_and_leaves_no_trace(rig, logo):
    stage = rig(logo=logo, background="#1e3cdc")
    rgb = stage.rgb()
    left, top, width, height = box_of(rgb, RED)
    assert (left, top) == (6, 6) and abs(width - 20) <= 2 and abs(height - 20) <= 2
    assert near(rgb[6:26, 30:46], BLUE).all()
    stage.set(logo="none")
    assert not any(near(stage.rgb(), RED, 40).any() for _ in range(5))


def test_the_tag_is_opposite_the_speaker_and_never_mirrored(rig, tmp_path):
    stage = rig((640, 360), name="Ada L.", title="she/her")
    stage.set(slides=write_deck(tmp_path / "deck.pdf", [BLUE]))
    plates = {}
    for layout in ("right", "left", "bubble", "beside", "full"):
        rgb = stage.set(layout=layout).settled()
        plates[layout] = plate = rgb[-50:-14, -84:-14] if layout == "left" else rgb[-50:-14, 14:84]
        assert near(plate, WHITE, 60).sum() > 30 and not near(plate, SPEAKER, 30).any()
    stage.set(layout="right", mirror=False)
    assert all(np.array_equal(stage.settled()[-50:-14, 14:84], plates["right"]) for _ in range(6))


def test_markup_stays_text_and_a_long_name_keeps_to_its_side():
    assert tag("<b>A</b>").shape[1] > 2.5 * tag("A").shape[1]
    assert 500 < tag("Wolfeschlegelsteinhausen " * 3).shape[1] <= 0.46 * 1280 + 2


@wine_lacks("Windows' fonts for Arabic and Hebrew")
def test_right_to_left_text_is_joined_and_runs_leftwards():
    assert tag("بببببب").shape[1] < 0.8 * tag("\u200c".join("بببببب")).shape[1]
    ink = (tag("שלום ....") > 150).sum(0)
    assert ink[len(ink) // 2 :].sum() > 2 * ink[: len(ink) // 2].sum()  # the dots are on the left


@pytest.mark.parametrize("name", ["logo.svg", "logo.png"])
def test_a_bad_logo_is_named_and_the_call_goes_on(rig, tmp_path, name):
    (path := tmp_path / name).write_text("not a drawing")
    with pytest.raises(UserError, match=f"{name} is damaged"):
        rig(logo=path).rgb()
    live = rig(live=True, logo=path)
    wait_for(lambda: live.rgb().any() and name in live.stage.problem)
    assert near(live.rgb(), SPEAKER).any()


def test_the_away_card_covers_the_deck_and_the_speaker(rig, tmp_path):
    stage = rig(slides=write_deck(tmp_path / "deck.pdf", [BLUE]), away=True, away_text="Tea " * 50)
    rgb = stage.rgb()
    left, top, width, height = box_of(rgb, WHITE, 90)
    assert left >= 30 and top >= 16 and 150 < width <= 260 and height <= 146
    assert not (near(rgb, BLUE, 40) | near(rgb, SPEAKER, 40)).any()
    Image.new("RGB", (50, 50), GREEN).save(tmp_path / "card.png")
    assert near(stage.set(away_picture=tmp_path / "card.png").rgb(), GREEN).all()
    assert near(stage.set(away=False).rgb(), SPEAKER).any()
