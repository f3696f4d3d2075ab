"""Puts the window together, and takes its keys and dropped files."""

from pathlib import Path
from time import monotonic

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QHideEvent,
    QKeyEvent,
    QShortcut,
)
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow, QTabWidget, QWidget

from app.pipeline.status import Status
from app.settings import Settings
from app.stage.files import DECK_SUFFIXES
from app.storage.document import Document
from app.ui import panels
from app.ui.air import AirButton, Tray, air_sign
from app.ui.banner import Banner
from app.ui.drawing import Drawing
from app.ui.gallery import Gallery
from app.ui.keys import Keys, show_keys
from app.ui.model import Model
from app.ui.overlays import Overlays
from app.ui.presenter import Presenter
from app.ui.preset_list import PresetList
from app.ui.preview import Preview
from app.ui.recording import RecordButton
from app.ui.room_scan import RoomScan
from app.ui.source_list import SourceList
from app.ui.strip import Strip
from app.ui.theme import app_icon, apply_theme
from app.ui.toolbar import Toolbar
from app.ui.views import Views
from app.ui.widgets import STRETCH, column, describe, holding, label, row
from segmentation.matte import Cue

SIDEBAR_PX, HEADER_PX = 332, 36
FIGURES_EVERY_S = 0.5


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model, self._theme, self._figures_s = model, "", 0.0
        self._banner = Banner(model)  # first, to hear what the others say as they load
        self._banner.tell(model.store.document.problem)
        self._drawing, self._saved = Drawing(model), model.session.recorder.saved
        self.preview, self._toolbar = Preview(model, self._drawing), Toolbar(model)
        self._gallery, self._room_scan = Gallery(model), RoomScan(model)
        self._overlays, self._views = Overlays(self.preview), Views(self.preview.set_view)
        self._keys = Keys(model, self._toolbar, self._drawing, self._overlays.hint)
        self.presenter, self._tabs = Presenter(model, self._keys.press), QTabWidget()
        self._figures = label(style="note")
        self.tray = Tray(model, self, self._toolbar.toggle_hidden)
        self.setCentralWidget(holding(row(self._studio(), self._sidebar(), spacing=0)))
        self.setAcceptDrops(True)
        self.resize(QSize(1280, 720).boundedTo(self.screen().availableSize()))
        self._place = Document("window", str, "")  # Qt's own record, in Base64
        self.restoreGeometry(QByteArray.fromBase64(self._place.load().encode()))
        self._banner.tell(self._place.problem)
        self.preview.setFocus()
        self.preview.chose.connect(
            lambda: self._overlays.hint("Click a person to show them alone, or the room to undo")
        )
        QShortcut("Ctrl+Q", self, QApplication.exit)
        QShortcut("Escape", self, self._escape)
        QShortcut("F1", self, lambda: show_keys(self))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._dress)
        model.follow(self._follow_theme)
        model.follow(self._drawing.offer)
        model.follow(self._guard_screen)
        model.ticked.connect(self._show)
        model.depth_changed.connect(self._views.offer_depth)
        model.tick()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._keys.press(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the original
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            path = Path(url.toLocalFile())
            if url.isLocalFile() and (path.suffix.lower() in DECK_SUFFIXES or path.is_dir()):
                self._toolbar.open_deck(path)
            elif url.isLocalFile():
                self._gallery.add(path)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def hideEvent(self, event: QHideEvent) -> None:
        """Every way of quitting hides it."""
        place = bytes(self.saveGeometry().toBase64().data()).decode()
        self.model.write(lambda: self._place.update(lambda _: place))

    def closeEvent(self, event: QCloseEvent) -> None:
        """On air, the call keeps its camera, as long as the tray can show that it has it."""
        if self.model.session.on_air_wanted and self.tray.isVisible():
            self.tray.showMessage("Still on air", "Stop or quit Downstage from this icon.")
        else:
            self.closed.emit()

    def _escape(self) -> None:
        self._drawing.take(None)
        self.preview.setFocus()

    def _guard_screen(self, settings: Settings) -> None:
        """A screen goes on air only once the notes and the views of the room have left it."""
        self.model.session.hold_screen(not settings.shares_screen)
        self._offer_views()

    def _offer_views(self) -> None:
        tuning = self._tabs.tabText(self._tabs.currentIndex()) == "Cut-out"
        self._views.setVisible(tuning and not self.model.settings.shares_screen)

    def _studio(self) -> QWidget:
        logo, strip = QLabel(pixmap=app_icon().pixmap(26, 26)), Strip(self.model)
        brand = row(logo, label("Downstage", "brand"))
        header = holding(
            row(brand, STRETCH, self._views, self._drawing, STRETCH, air_sign(self.model)),
            margins=(4, 0, 4, 0),
        )
        header.setFixedHeight(HEADER_PX)
        footer = holding(
            row(self._figures, STRETCH, self._views.legend, label("F1: keys", "note")),
            margins=(4, 0, 4, 0),
        )
        layout = column(header, self._banner, self.preview, self._toolbar, strip, footer)
        layout.setStretchFactor(self.preview, 1)
        return holding(layout, "studio", (16, 10, 16, 10))

    def _sidebar(self) -> QWidget:
        model, heading, tabs = self.model, panels.heading, self._tabs
        tabs.setUsesScrollButtons(False)
        look = heading("Background"), self._gallery, heading("Presets"), PresetList(model)
        tabs.addTab(panels.page(*look), "Look")
        tabs.addTab(self.presenter, "Notes")
        tabs.addTab(panels.speaker_page(model), "Speaker")
        tabs.addTab(panels.cut_out_page(model, self._room_scan), "Cut-out")
        tabs.addTab(panels.setup_page(model), "Setup")
        describe(tabs.tabBar(), "Settings pages")
        tabs.currentChanged.connect(self._offer_views)
        camera = holding(column(heading("Camera"), SourceList(model)), margins=(20, 14, 20, 6))
        start = holding(column(RecordButton(model), AirButton(model)), margins=(20, 8, 20, 12))
        sidebar = holding(column(camera, tabs, start, spacing=0), "sidebar", (1, 0, 0, 0))
        sidebar.setFixedWidth(SIDEBAR_PX)
        return sidebar

    def _follow_theme(self, settings: Settings) -> None:
        if settings.theme != self._theme:
            self._theme = settings.theme
            self._dress()

    def _dress(self) -> None:
        self.setStyleSheet(apply_theme(self._theme))
        self.presenter.dress(self.styleSheet())

    def _show(self, status: Status) -> None:
        self._overlays.show_status(status, self._room_scan.countdown)
        if (saved := self.model.session.recorder.saved) != self._saved and saved:
            self._saved = saved
            self._overlays.hint(f"Saved “{saved.name}” in {saved.parent.name}")
        if monotonic() - self._figures_s >= FIGURES_EVERY_S:
            self._figures_s = monotonic()
            self._figures.setText(figures(status))


def figures(status: Status) -> str:
    if not status.fps:
        return status.backend.upper()
    names = (
        f"{status.quality} {cue}" if cue is Cue.NETWORK else cue for cue in sorted(status.cues)
    )
    cues = f"using {', '.join(names)}" if status.cues else "no cue at hand"
    parts = f"{status.fps:.0f} fps", f"{status.latency_ms:.1f} ms", status.backend.upper(), cues
    return "  ·  ".join(parts)
