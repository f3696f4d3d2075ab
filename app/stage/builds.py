"""What LibreOffice's PDF leaves out of a PPTX: the notes, and a page for each click."""

import posixpath
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

from app.errors import UserError

Element = Any
Target = tuple[str, int | None]  # a shape's id, and one of its paragraphs or the whole

MOST_STEPS = 5000
LARGEST_PART_BYTES, LARGEST_UNPACKED_BYTES = 100_000_000, 2_000_000_000
PRESENTATION, TYPES = "ppt/presentation.xml", "[Content_Types].xml"
SLIDE_TYPE = "application/vnd.openxmlformats-officedocument.presentationml.slide+xml"
FILLS = "noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill"


class Outline(NamedTuple):
    """Of one slide."""

    notes: str = ""
    steps: int = 1  # the pages that it has in the PDF


def unfold_builds(original: Path, unfolded: Path) -> list[Outline]:
    """Write a copy in which each slide comes once for each state that its clicks put it in."""
    with ZipFile(original) as source, ZipFile(unfolded, "w") as target:
        if sum(part.file_size for part in source.infolist()) > LARGEST_UNPACKED_BYTES:
            raise UserError(f"{original} unpacks to over 2 GB. Export it with smaller pictures.")
        parts = {name: read_xml(source, name) for name in (PRESENTATION, TYPES)}
        links = parts[_links_of(PRESENTATION)] = read_xml(source, _links_of(PRESENTATION))
        by_id, entries = {link.get("Id"): link for link in links}, _entries(parts[PRESENTATION])
        free_id, outline = max((int(entry.get("id")) for entry in entries), default=0), []
        for number, entry in enumerate(entries, 1):
            key = next(name for name in entry.attrib if name.endswith("}id"))
            link = by_id[entry.get(key)]
            name = _resolved(PRESENTATION, link)
            slide, own_links = read_xml(source, name), read_xml(source, _links_of(name))
            if slide.get("show") in ("0", "false"):
                continue
            states = _hidden_at_each_step(slide)
            outline.append(Outline(_notes(source, name, own_links), len(states)))
            if sum(one.steps for one in outline) > MOST_STEPS:
                raise UserError(f"{original} has over {MOST_STEPS} slides and clicks. Split it up.")
            _fix_number(slide, number + int(parts[PRESENTATION].get("firstSlideNum", 1)) - 1)
            for step, hidden in enumerate(states[:-1]):
                free_id += 1
                copy = f"{posixpath.dirname(name)}/step{number}-{step}.xml"
                parts[copy], parts[_links_of(copy)] = _without(slide, hidden), own_links
                links.append(_like(link, {"Id": f"step{free_id}", "Target": f"/{copy}"}))
                entry.addprevious(_like(entry, {"id": str(free_id), key: f"step{free_id}"}))
                tag = etree.QName(parts[TYPES].nsmap[None], "Override")
                etree.SubElement(parts[TYPES], tag, PartName=f"/{copy}", ContentType=SLIDE_TYPE)
            parts[name] = _without(slide, states[-1])
        for name, root in parts.items():
            target.writestr(name, etree.tostring(root, xml_declaration=True, encoding="UTF-8"))
        for name in set(source.namelist()) - parts.keys():
            with source.open(name) as part, target.open(name, "w") as same:
                same.writelines(iter(lambda: part.read(1 << 20), b""))
    return outline


def read_xml(archive: ZipFile, name: str) -> Element:
    if archive.getinfo(name).file_size > LARGEST_PART_BYTES:
        raise UserError(f"{archive.filename} holds over 100 MB of text in one part. Split it up.")
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _entries(presentation: Element) -> list[Element]:
    return list(presentation.iterfind("{*}sldIdLst/{*}sldId"))


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def _resolved(part: str, link: Element) -> str:
    path = posixpath.join("/", posixpath.dirname(part), str(link.get("Target")))
    return posixpath.normpath(path).lstrip("/")


def _like(element: Element, changes: dict[str, str]) -> Element:
    return element.makeelement(element.tag, {**element.attrib, **changes})


def _notes(source: ZipFile, slide: str, links: Element) -> str:
    pages = (_resolved(slide, link) for link in links if link.get("Type").endswith("/notesSlide"))
    return "\n".join(
        "".join(
            "\n" if piece.text is None else piece.text for piece in paragraph.iter("{*}t", "{*}br")
        )
        for page in pages
        for shape in read_xml(source, page).iter("{*}sp")
        if shape.find(".//{*}ph[@type='body']") is not None
        for paragraph in shape.iterfind("{*}txBody/{*}p")
    ).strip()


def _hidden_at_each_step(slide: Element) -> list[frozenset[Target]]:
    """A click that makes nothing come or go, such as an emphasis, has no step."""
    clicks: list[list[tuple[Target, bool]]] = [[]]  # the first needs no click
    timings = slide.findall(".//{*}timing")[:1]  # a second is the same, for older programs
    for effect in (one for timing in timings for one in timing.iterfind(".//*[@presetClass]")):
        if effect.get("nodeType") == "clickEffect":
            clicks.append([])
        if (kind := effect.get("presetClass")) in ("entr", "exit"):
            clicks[-1] += [(target, kind == "entr") for target in _targets(effect)]
    first_enters = dict(reversed([change for click in clicks for change in click]))
    hidden = {target for target, enters in first_enters.items() if enters}
    states: list[frozenset[Target]] = []
    for click in clicks:
        for target, enters in click:
            (hidden.discard if enters else hidden.add)(target)
        if not states or hidden != states[-1]:
            states.append(frozenset(hidden))
    return states


def _targets(effect: Element) -> Iterator[Target]:
    for shape in effect.iterfind(".//{*}spTgt"):
        if (span := shape.find("{*}txEl/{*}pRg")) is None:
            yield shape.get("spid"), None
        else:
            numbers = range(int(span.get("st")), min(int(span.get("end")), MOST_STEPS) + 1)
            yield from ((shape.get("spid"), number) for number in numbers)


def _fix_number(slide: Element, number: int) -> None:
    """The copies would otherwise be counted."""
    for field in slide.findall(".//{*}fld[@type='slidenum']"):
        field.tag = etree.QName(etree.QName(field).namespace, "r")
        field.attrib.clear()
        etree.strip_elements(field, "{*}pPr", "{*}t")
        _add(field, "t", len(field)).text = str(number)


def _without(slide: Element, hidden: frozenset[Target]) -> Element:
    slide = deepcopy(slide)
    etree.strip_elements(slide, "{*}timing")
    for name in slide.findall(".//{*}cNvPr"):
        shape = name.getparent().getparent()
        if (name.get("id"), None) in hidden:
            shape.getparent().remove(shape)
        for number, paragraph in enumerate(shape.findall("{*}txBody/{*}p")):
            if (name.get("id"), number) in hidden:
                _make_invisible(paragraph)
    return slide


def _make_invisible(paragraph: Element) -> None:
    """It keeps its room, so that the lines that show do not move."""
    etree.strip_elements(paragraph, "{*}buChar", "{*}buAutoNum", "{*}buBlip", "{*}buNone")
    _add(_first(paragraph, "pPr"), "buNone", len(_first(paragraph, "pPr")))
    for run in paragraph.findall("{*}r") + paragraph.findall("{*}fld"):
        look = _first(run, "rPr")
        painted = *FILLS, "ln", "effectLst", "highlight", "hlinkClick", "uFill"
        etree.strip_elements(look, *(f"{{*}}{name}" for name in painted))
        look.attrib.update({"u": "none", "strike": "noStrike"})
        _add(_add(_add(look, "solidFill"), "srgbClr", val="808080"), "alpha", val="0")


def _first(parent: Element, name: str) -> Element:
    found = parent.find(f"{{*}}{name}")
    return _add(parent, name) if found is None else found


def _add(parent: Element, name: str, index: int = 0, **attributes: str) -> Element:
    child = parent.makeelement(etree.QName(etree.QName(parent).namespace, name), attributes)
    parent.insert(index, child)
    return child
