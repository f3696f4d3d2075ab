"""Light and dark colours, and the icons."""

from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import assets

ASSETS = Path(assets.__file__).parent
ACCENT, RED = "#5563f0", "#dc3038"
COLORS = {  # light, dark
    "canvas": ("#f1f2f6", "#121419"),
    "panel": ("#ffffff", "#1b1e25"),
    "line": ("#dfe2e9", "#2a2e38"),
    "control": ("#e6e8ee", "#282c36"),
    "hover": ("#d5d9e2", "#373c49"),
    "chosen": ("#dadeff", "#30366a"),
    "text": ("#1b1e27", "#e9ebf1"),
    "quiet": ("#5d6575", "#9aa2b2"),
    "amber": ("#fdeecb", "#3a2f18"),
    "accent": (ACCENT, ACCENT),
    "red": (RED, RED),
}
Role = QPalette.ColorRole
ROLES = {
    "canvas": (Role.Window,),
    "panel": (Role.Base, Role.AlternateBase),
    "control": (Role.Button,),
    "text": (Role.WindowText, Role.Text, Role.ButtonText),
    "quiet": (Role.PlaceholderText,),
    "accent": (Role.Highlight,),
}


def icon(name: str) -> QIcon:
    return QIcon(str(ASSETS / "icons" / f"{name}.svg"))


def app_icon(on_air: bool = False) -> QIcon:
    return icon("on-air") if on_air else QIcon(str(ASSETS / "icon.svg"))


def apply_theme(theme: str) -> str:
    """Set the palette, for what is painted by hand, and return the style sheet."""
    system_is_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    dark = theme == "dark" or (theme == "system" and not system_is_light)
    colors = {name: pair[dark] for name, pair in COLORS.items()}
    palette = QPalette(QColor(colors["control"]), QColor(colors["canvas"]))
    for name, roles in ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colors[name]))
    QApplication.setPalette(palette)
    sheet = Template((ASSETS / "window.qss").read_text())
    return sheet.substitute(colors, icons=(ASSETS / "icons").as_posix())
