"""Screen capture on X11, through its Composite, Damage, XFixes and MIT-SHM extensions."""

from app import cures
from app.errors import UserError
from app.sharing.desktop import Desktop


def connect() -> Desktop:
    try:
        from app.sharing.x11.desktop import X11Desktop
    except OSError as error:
        cure = cures.install("Qt's libraries")
        raise UserError(f"Sharing lacks a library ({error}). {cure}") from None
    return X11Desktop()
