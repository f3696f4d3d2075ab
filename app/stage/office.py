"""PowerPoint and Impress files, which LibreOffice turns into PDF."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from zipfile import ZipFile

from app.errors import UserError
from app.stage.files import OFFICE_SUFFIXES, locked

if TYPE_CHECKING:
    from app.stage.builds import Outline

PATIENCE_S = 180
# Its installers for Windows and macOS leave the PATH alone.
PROGRAMS = (
    "soffice",
    "libreoffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
)
# The container of an old .ppt, and of any newer file that Office has encrypted.
COMPOUND_FILE = bytes.fromhex("d0cf11e0")


def conversion_notice(path: Path) -> str:
    lost = "Animations and videos do not play here. To show them, share the slide program's window."
    return lost if path.suffix.lower() in OFFICE_SUFFIXES else ""


@contextmanager
def converted_to_pdf(path: Path) -> Iterator[tuple[Path, list["Outline"]]]:
    """With an outline of its slides, which for an old .ppt is empty."""
    from app.stage.builds import unfold_builds
    from app.stage.impress import outline_of

    _check(path)
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        raise UserError(
            f"Opening {path} needs LibreOffice. Install it, or export the slides as a PDF."
        )
    with TemporaryDirectory(prefix="downstage-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        # A copy leaves no lock file beside the original, and its name cannot pass for an option.
        copy = folder / f"deck{path.suffix.lower()}"
        if copy.suffix in (".pptx", ".ppsx"):
            outline = unfold_builds(path, copy)
        else:
            shutil.copyfile(path, copy)
            outline = outline_of(path) if copy.suffix == ".odp" else []
        # With the user's own profile, a LibreOffice that is open would swallow the request.
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        export = "pdf:impress_pdf_Export"
        _run([program, profile, "--headless", "--convert-to", export, "--outdir", name, str(copy)])
        if not (pdf := copy.with_suffix(".pdf")).exists():
            raise UserError(
                f"LibreOffice could not convert {path}. Check that Impress is installed and opens "
                "it, or export the slides as a PDF."
            )
        yield pdf, outline


def _check(path: Path) -> None:
    """LibreOffice takes seconds to refuse a file, and does not say why."""
    with path.open("rb") as file:
        compound = file.read(4) == COMPOUND_FILE
    if compound and path.suffix.lower() == ".ppt":
        return
    if compound:
        raise locked(path)
    with ZipFile(path) as archive:
        if "META-INF/manifest.xml" in archive.namelist():
            with archive.open("META-INF/manifest.xml") as manifest:
                if b"encryption-data" in manifest.read(1_000_000):
                    raise locked(path)


def _run(command: list[str]) -> None:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE_S)
        finally:
            if process.poll() is None:  # out of time, or interrupted
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)  # soffice only starts the real program
