"""The notes of an ODP file."""

from pathlib import Path
from zipfile import ZipFile

from app.stage.builds import Element, Outline, read_xml

ODF = "urn:oasis:names:tc:opendocument:xmlns"
DRAW, PRESENTATION, STYLE = (
    f"{{{ODF}:{name}:1.0}}" for name in ("drawing", "presentation", "style")
)
SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}


def outline_of(path: Path) -> list[Outline]:
    """Hidden slides are left out, as they are of the PDF."""
    with ZipFile(path) as archive:
        content = read_xml(archive, "content.xml")
    hidden = {
        look.getparent().get(f"{STYLE}name")
        for look in content.iterfind(f".//*[@{PRESENTATION}visibility='hidden']")
    }
    pages = content.iter(f"{DRAW}page")
    return [Outline(_notes(page)) for page in pages if page.get(f"{DRAW}style-name") not in hidden]


def _notes(page: Element) -> str:
    for name, space in SPACES.items():
        for element in page.iter(f"{{*}}{name}"):
            element.text = space
    lines = page.iterfind(f"{PRESENTATION}notes/*[@{PRESENTATION}class='notes']//{{*}}p")
    return "\n".join("".join(line.itertext()) for line in lines).strip()
