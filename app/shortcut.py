"""Downstage's entry in Windows' Start menu, or in a Linux desktop's applications menu."""

import re
import shutil
import sys
import sysconfig
from importlib.resources import files
from pathlib import Path

import platformdirs

from app.errors import UserError
from app.storage.files import data_folder

# Windows groups a window with the shortcut that has the same ID, and not with Python.
APPLICATION_ID = "Downstage.Downstage"
ICON = Path(str(files("assets") / "icon.svg"))
ICON_PX = 256


def add_shortcut() -> Path:
    entry, icon = _places()
    program = _program()
    for path in (entry, icon):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if sys.platform == "win32":
        _write_link(entry, program, icon)
    else:
        shutil.copyfile(ICON, icon)
        template = (files("assets") / "downstage.desktop").read_text("utf-8")
        entry.write_text(template.replace("Exec=downstage", f"Exec={_quoted(program)}"), "utf-8")
    return entry


def remove_shortcut() -> Path:
    entry, icon = _places()
    entry.unlink(missing_ok=True)
    icon.unlink(missing_ok=True)
    return entry


def _places() -> tuple[Path, Path]:
    """Of the entry and of its icon."""
    if sys.platform == "darwin":
        raise UserError("There is no shortcut for macOS. Start `downstage` from a terminal.")
    menu = platformdirs.user_applications_path()
    if sys.platform == "win32":
        return menu / "Downstage.lnk", data_folder() / "downstage.ico"
    return menu / "downstage.desktop", menu.parent / "icons/hicolor/scalable/apps/downstage.svg"


def _program() -> Path:
    """By its whole path: a desktop's PATH may lack it."""
    is_bundle = getattr(sys, "frozen", False)
    folder = Path(sys.executable).parent if is_bundle else Path(sysconfig.get_path("scripts"))
    program = folder / ("downstagew.exe" if sys.platform == "win32" else "downstage")
    if not program.is_file():
        raise UserError(f"{program} is missing. Install Downstage with `uv tool install`.")
    return program


def _quoted(program: Path) -> str:
    """For the Exec key of the Desktop Entry Specification, which unescapes it twice."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", str(program))
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'


def _write_link(entry: Path, program: Path, icon: Path) -> None:
    import pythoncom
    from PIL import Image
    from win32com.propsys import propsys, pscon
    from win32com.shell import shell

    from app.stage.signs.artwork import by_qt

    Image.fromarray(by_qt("svg", str(ICON), (ICON_PX, ICON_PX))).save(icon)
    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    link.SetPath(str(program))
    link.SetIconLocation(str(icon), 0)
    link.SetDescription("Stand in front of your slides in any video call")
    properties = link.QueryInterface(propsys.IID_IPropertyStore)
    properties.SetValue(pscon.PKEY_AppUserModel_ID, propsys.PROPVARIANTType(APPLICATION_ID))
    properties.Commit()
    try:
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(entry), True)
    except pythoncom.com_error as error:
        raise UserError(f"Can't write {entry}: {error.strerror} Check its rights.") from None
