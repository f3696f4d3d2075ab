"""PowerPoint files with notes and builds."""

from lxml import etree
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.util import Inches, Pt

from tests.stage.rig import BLUE, GREEN, RED

P = "http://schemas.openxmlformats.org/presentationml/2006/main"


def effect(kind, shape, paragraph=None, trigger="clickEffect"):
    span = f'<txEl><pRg st="{paragraph}" end="{paragraph}"/></txEl>' * (paragraph is not None)
    return (
        f'<par><cTn presetID="1" presetClass="{kind}" nodeType="{trigger}"><childTnLst><set>'
        f'<cBhvr><cTn/><tgtEl><spTgt spid="{shape.shape_id}">{span}</spTgt></tgtEl></cBhvr>'
        "</set></childTnLst></cTn></par>"
    )


def animate(slide, *effects):
    sequence = f'<cTn nodeType="mainSeq"><childTnLst>{"".join(effects)}</childTnLst></cTn>'
    timing = f'<timing xmlns="{P}"><tnLst><seq>{sequence}</seq></tnLst></timing>'
    slide.element.append(etree.fromstring(timing))


def new_deck():
    deck = Presentation()
    deck.slide_width, deck.slide_height = Inches(10), Inches(5.625)
    return deck


def add_slide(deck, title, notes, *bullets):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(bullets)
    if notes:
        slide.notes_slide.notes_text_frame.text = notes
    return slide


def write_quiz(path):
    """Slide 2: a red question, then a green answer, then a blue box, which then goes again."""
    deck = new_deck()
    add_slide(deck, "Quiz", "Say <b>héllo</b>\nthen begin")
    add_slide(deck, "Hidden", "Never said").element.set("show", "0")
    slide = add_slide(deck, "", "Wait for hands", "WHY MMM?", "BECAUSE MMM")
    body = slide.placeholders[1]
    for paragraph, color in zip(body.text_frame.paragraphs, (RED, GREEN), strict=True):
        font = paragraph.runs[0].font
        font.color.rgb, font.size, font.bold = RGBColor(*color), Pt(60), True
    box = slide.shapes.add_shape(1, Inches(8), Inches(0.2), Inches(1.5), Inches(1))
    box.fill.solid()
    box.fill.fore_color.rgb = RGBColor(*BLUE)
    clicks = effect("entr", body, 1), effect("emph", body, 0), effect("entr", box)
    animate(slide, *clicks, effect("exit", box))
    add_slide(deck, "The end", "")
    deck.save(path)
    return path
