"""Decks of slides: a PDF, an office file, or pictures."""

import re
import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from app.errors import UserError
from app.stage.files import OFFICE_SUFFIXES, PICTURE_SUFFIXES, locked, reading
from app.stage.geometry import Rect, Size, fitted, is_double_height, is_double_width
from app.stage.office import converted_to_pdf
from gpu_kernels.backend import Array

if TYPE_CHECKING:
    from app.stage.builds import Outline

MOST_PAGES = 5000
LARGEST_PAGE_PT = 14_400  # 200 inches, the most that Acrobat opens
LARGEST_DECK_BYTES = 1_000_000_000
EXPORT_AGAIN = "Export the slides again as a PDF."

# PDFium is not thread-safe, even across documents.
_PDFIUM = Lock()


class Note(NamedTuple):
    """For the speaker alone."""

    text: str = ""
    picture: Array | None = None  # RGB


class Deck(Protocol):
    count: int
    steps: list[int]  # for each slide, how many pages its builds take

    def render(self, page: int, room: Size) -> Array:
        """Page `page`, from 1, in RGB, at the largest even size that `room` holds."""

    def double_pages(self) -> list[int]:
        """Those that are shaped like a slide and its notes."""

    def note(self, page: int) -> Note: ...

    def text(self, page: int, part: Rect) -> str: ...

    def close(self) -> None: ...


def open_deck(path: Path) -> Deck:
    suffix = path.suffix.lower()
    with reading(path, "a PDF, PPTX or ODP", EXPORT_AGAIN):
        if path.is_dir():
            return Pictures(path, _pictures_in(path))
        if path.stat().st_size > LARGEST_DECK_BYTES:
            raise UserError(f"{path} is larger than 1 GB. Export it with smaller pictures.")
        if suffix in PICTURE_SUFFIXES:
            return Pictures(path, [path])
        if suffix in OFFICE_SUFFIXES:
            with converted_to_pdf(path) as (pdf, outline):
                return Pdf(path, pdf, outline)
        return Pdf(path, path)


class Pdf:
    """Reads a private copy, because PDFium reads lazily and the original may be saved over."""

    def __init__(self, name: Path, file: Path, outline: Sequence["Outline"] = ()) -> None:
        from pypdfium2 import PdfDocument, raw

        self._name = name
        with file.open("rb") as original, TemporaryFile() as copy:
            shutil.copyfileobj(original, copy)
            self._bytes = np.memmap(copy, mode="r")  # it keeps the copy alive
        # PdfDocument would blame a PDF without pages on whatever error PDFium met last.
        with _PDFIUM:
            loaded = raw.FPDF_LoadMemDocument64(self._bytes.ctypes.data, len(self._bytes), None)
            if not loaded:
                raise (
                    locked(name) if raw.FPDF_GetLastError() == raw.FPDF_ERR_PASSWORD else OSError()
                )
            self._document = PdfDocument(loaded)
            self._document.init_forms()  # or what has been filled in is not drawn
            self.count = len(self._document)
        self._notes = [slide.notes for slide in outline for _ in range(slide.steps)]
        self.steps = [slide.steps for slide in outline]
        if len(self._notes) != self.count:
            self._notes, self.steps = [], [1] * self.count
        try:
            _check_count(name, self.count)
        except UserError:
            self.close()
            raise

    def render(self, page: int, room: Size) -> Array:
        with (
            reading(self._name, "a PDF", EXPORT_AGAIN),
            _PDFIUM,
            closing(self._document[page - 1]) as sheet,
        ):
            shape = sheet.get_size()
            if max(shape) > LARGEST_PAGE_PT:
                raise UserError(
                    f"Page {page} of {self._name} is over 200 inches (508 cm) long. "
                    "Export it at a smaller page size."
                )
            _take_comments(sheet)
            width, height = fitted(shape, room)
            scale = max(width / shape[0], height / shape[1])
            with closing(sheet.render(scale, rev_byteorder=True)) as bitmap:
                return np.array(bitmap.to_numpy()[:height, :width])

    def double_pages(self) -> list[int]:
        with reading(self._name, "a PDF", EXPORT_AGAIN), _PDFIUM:
            shapes = enumerate(map(self._document.get_page_size, range(self.count)), 1)
            return [page for page, s in shapes if is_double_width(s) or is_double_height(s)]

    def note(self, page: int) -> Note:
        if self._notes:
            return Note(self._notes[page - 1])
        with _PDFIUM, closing(self._document[page - 1]) as sheet:
            return Note("\n\n".join(_take_comments(sheet)))

    def text(self, page: int, part: Rect) -> str:
        with _PDFIUM, closing(self._document[page - 1]) as sheet:
            left, bottom, right, top = sheet.get_bbox()
            x0, x1 = (left + share * (right - left) for share in (part.x, part.right))
            y0, y1 = (top - share * (top - bottom) for share in (part.bottom, part.y))
            with closing(sheet.get_textpage()) as words:
                return str(words.get_text_bounded(x0, y0, x1, y1)).replace("\r\n", "\n").strip()

    def close(self) -> None:
        with _PDFIUM:
            self._document.close()


def _take_comments(sheet: Any) -> list[str]:
    """What the page's comments say. A sticky note's icon is taken off the page."""
    from pypdfium2 import raw

    said = []
    for index in range(raw.FPDFPage_GetAnnotCount(sheet)):
        comment = raw.FPDFPage_GetAnnot(sheet, index)
        if (kind := raw.FPDFAnnot_GetSubtype(comment)) == raw.FPDF_ANNOT_TEXT:
            raw.FPDFAnnot_SetFlags(comment, raw.FPDF_ANNOT_FLAG_HIDDEN)
        if kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET):
            size = raw.FPDFAnnot_GetStringValue(comment, b"Contents", None, 0)
            units = (raw.FPDF_WCHAR * (size // 2))()
            raw.FPDFAnnot_GetStringValue(comment, b"Contents", units, size)
            said.append("\n".join(bytes(units)[:-2].decode("utf-16-le", "replace").splitlines()))
        raw.FPDFPage_CloseAnnot(comment)
    return list(filter(None, said))


class Pictures:
    def __init__(self, name: Path, files: list[Path]) -> None:
        self._files, self.count, self.steps = files, len(files), [1] * len(files)
        _check_count(name, self.count)

    def render(self, page: int, room: Size) -> Array:
        from app.stage import pictures

        with pictures.opened(self._files[page - 1]) as image:
            return pictures.whole(image, room)

    def double_pages(self) -> list[int]:
        """All or none: a panorama among photographs has no notes."""
        return list(range(1, self.count + 1)) if all(map(_is_wide, self._files)) else []

    def note(self, page: int) -> Note:
        return Note()

    def text(self, page: int, part: Rect) -> str:
        return ""

    def close(self) -> None:
        """No file is held open."""


def _is_wide(file: Path) -> bool:
    from app.stage import pictures

    with suppress(UserError), pictures.opened(file) as image:  # it says why when it is shown
        return is_double_width(image.size)
    return False


def _pictures_in(folder: Path) -> list[Path]:
    """In natural order: 2 comes before 10. Hidden files, such as macOS's ._ twins, are left out."""
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in PICTURE_SUFFIXES and not file.name.startswith(".")
    ]
    if not files:
        raise UserError(f"{folder} holds no pictures. Choose a folder of JPEG or PNG files.")
    return sorted(files, key=_natural)


def _natural(file: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", file.stem.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], file.name


def _check_count(name: Path, count: int) -> None:
    if count == 0:
        raise UserError(f"{name} has no pages. {EXPORT_AGAIN}")
    if count > MOST_PAGES:
        raise UserError(f"{name} has {count} pages, and the limit is {MOST_PAGES}. Split it up.")
