"""The sample deck. `python -m assets.sample_deck` draws it again."""

from collections.abc import Sequence
from pathlib import Path

SAMPLE_DECK = Path(__file__).with_name("sample-deck.pdf")

INK, PAPER, MUTED, ACCENT, CALM = "16213a", "f7f5f0", "5d6780", "e8674a", "41648f"


def pdf(pages: Sequence[str], size_pt: tuple[int, int] = (960, 540), trailer: str = "") -> bytes:
    """A PDF with these drawing operators on its pages."""
    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>"
        for name in ("Helvetica", "Helvetica-Bold")
    )
    kids = " ".join(f"{3 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] "
        f"/MediaBox [0 0 {size_pt[0]} {size_pt[1]}] /Resources << /Font << {fonts} >> >> >>",
    ]
    for page in pages:
        objects.append(f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    # The bytes on the second line tell version control to leave the line ends alone.
    body, index = "%PDF-1.4\n%\xe2\xe3\xcf\xd3\0\n", "0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    count = len(objects) + 1
    end = f"trailer << /Size {count} /Root 1 0 R {trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {count}\n{index}{end}".encode("latin-1")


def box(color: str, x: float, y: float, width: float, height: float) -> str:
    """In points, from the lower left."""
    return f"{_fill(color)} {x} {y} {width} {height} re f\n"


def text(color: str, x: float, y: float, size: int, words: str, bold: bool = False) -> str:
    font = "Helvetica-Bold" if bold else "Helvetica"
    return f"{_fill(color)} BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET\n"


def _fill(color: str) -> str:
    return " ".join(f"{level / 255:.3f}" for level in bytes.fromhex(color)) + " rg"


def _slide(title: str, *lines: str) -> str:
    page = box(PAPER, 0, 0, 960, 540) + text(INK, 64, 440, 42, title, bold=True)
    page += box(ACCENT, 64, 412, 72, 5)
    return page + "".join(text(MUTED, 64, 345 - 52 * i, 26, line) for i, line in enumerate(lines))


def _pages() -> list[str]:
    cover = box(INK, 0, 0, 960, 540) + text(PAPER, 64, 310, 72, "Downstage", bold=True)
    cover += box(ACCENT, 68, 272, 96, 6) + text(
        "b9c4dc", 64, 215, 28, "Stand in front of your slides."
    )
    chart = _slide("Point at the tallest bar")
    for i, height in enumerate((90, 150, 125, 270, 190)):
        chart += box(ACCENT if height == 270 else CALM, 64 + 100 * i, 96, 72, height)
        chart += text(MUTED, 93 + 100 * i, 62, 22, "ABCDE"[i])
    turning = "Arrow keys or a clicker turn the page.", "Home and End jump to either end."
    placing = "Pick a layout, or drag yourself.", "Lower your opacity to let text through."
    own = "Drop a PDF, PPTX or ODP on the window.", "Save it again, and it reloads."
    return [
        cover,
        _slide("Turn the page", *turning),
        _slide("Take your place", *placing),
        chart,
        _slide("Bring your own", *own),
    ]


if __name__ == "__main__":
    SAMPLE_DECK.write_bytes(pdf(_pages()))
