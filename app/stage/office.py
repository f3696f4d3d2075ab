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
REGISTRY_KEY = r"SOFTWARE\LibreOffice\UNO\InstallPath"
# Or Windows would look for a program in the current folder first.
os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112  It is spelt so.
# The container of an old .ppt, and of any newer file that Office has encrypted.
COMPOUND_FILE = bytes.fromhex("d0cf11e0")


def conversion_notice(path: Path) -> str:
    lost = "Animations and videos do not play here. To show them, share the slide program's window."
    return lost if path.suffix.lower() in OFFICE_SUFFIXES else ""


def find_office() -> str | None:
    """Its installers for Windows and macOS leave the PATH alone."""
    places = ["soffice", "libreoffice"]
    if sys.platform == "darwin":
        places.append("/Applications/LibreOffice.app/Contents/MacOS/soffice")
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError):
                places.append(str(Path(winreg.QueryValue(root, REGISTRY_KEY), "soffice")))
        places.append(os.path.expandvars(r"%ProgramFiles%\LibreOffice\program\soffice"))
    return next(filter(None, map(shutil.which, places)), None)


@contextmanager
def converted_to_pdf(path: Path) -> Iterator[tuple[Path, list["Outline"]]]:
    """With an outline of its slides, which for an old .ppt is empty."""
    from app.stage.builds import unfold_builds
    from app.stage.impress import outline_of

    _check(path)
    if (program := find_office()) is None:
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
    with (
        subprocess.Popen(
            command,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process,
        _ending_its_children(process.pid),
        suppress(subprocess.TimeoutExpired),
    ):
        process.wait(PATIENCE_S)


@contextmanager
def _ending_its_children(pid: int) -> Iterator[None]:
    """soffice only starts the real program, which must end too if it hangs or is interrupted."""
    if sys.platform == "win32":
        import win32api
        import win32con
        import win32job

        job = win32job.CreateJobObject(None, "")
        process = win32api.OpenProcess(win32con.PROCESS_ALL_ACCESS, False, pid)
        with suppress(win32api.error):  # it may have ended already
            win32job.AssignProcessToJobObject(job, process)
        try:
            yield
        finally:
            win32job.TerminateJobObject(job, 1)
    else:
        try:
            yield
        finally:
            with suppress(OSError):  # none is left
                os.killpg(pid, signal.SIGKILL)
