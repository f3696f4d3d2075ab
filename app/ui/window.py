"""Puts the window together, and takes its keys and dropped files."""

from functools import partial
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
from app.ui.air import AirButton, Tray, air_sign, room_sign
from app.ui.banner import Banner
from app.ui.compact import CompactBar
from app.ui.drawing import Drawing
from app.ui.gallery import Gallery
from app.ui.keys import Keys, show_keys
from app.ui.model import Model
from app.ui.never_show import NeverShow
from app.ui.overlays import Overlays
from app.ui.presenter import Presenter
from app.ui.preset_list import PresetList
from app.ui.preview import Preview
from app.ui.recording import RecordButton
from app.ui.room_scan import RoomScan
from app.ui.source_list import SourceList
from app.ui.strip import Strip
from app.ui.theme import app_icon, apply_theme, icon
from app.ui.toolbar import Toolbar
from app.ui.views import Views
from app.ui.widgets import STRETCH, column, describe, holding, label, row, tool
from segmentation.matte import Cue

SIDEBAR_PX, HEADER_PX = 332, 36
FIGURES_EVERY_S = 0.5
COMPACT_KEYS = "Ctrl+Shift+M"
SIZES = {False: QSize(1280, 720), True: QSize(360, 276)}  # by whether the window is compact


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
        self._overlays, self._views = Overlays(self.preview), Views(self.preview)
        self._keys = Keys(model, self._toolbar, self._drawing, self._overlays.hint)
        self.presenter, self._tabs = Presenter(model, self._keys.press), QTabWidget()
        self._figures = label(style="note")
        self.tray = Tray(model, self)
        self._compact: bool | None = None
        self._compact_bar, self._full_only = CompactBar(model), list[QWidget]()
        self._resizer = tool(
            "Compact window", partial(model.toggle, "compact"), "compact", COMPACT_KEYS
        )
        self._studio_pane = self._studio()
        self.setCentralWidget(holding(row(self._studio_pane, self._sidebar(), spacing=0)))
        self.setAcceptDrops(True)
        # Each holds Qt's own record, in Base64.
        self._files = {
            False: Document("window", str, ""),
            True: Document("compact-window", str, ""),
        }
        self._places = {compact: file.load() for compact, file in self._files.items()}
        for file in self._files.values():
            self._banner.tell(file.problem)
        model.follow(self._follow_theme)
        model.follow(self._follow_size)
        self.preview.chose.connect(
            lambda: self._overlays.hint("Click a person to show them alone, or the room to undo")
        )
        QShortcut("Ctrl+Q", self, QApplication.exit)
        QShortcut("Escape", self, self._escape)
        QShortcut("F1", self, lambda: show_keys(self))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._dress)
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
        compact = bool(self._compact)
        place = self._places[compact] = bytes(self.saveGeometry().toBase64().data()).decode()
        self.model.write(lambda: self._files[compact].update(lambda _: place))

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
        self._views.setVisible(tuning and not (self._compact or self.model.settings.shares_screen))

    def _follow_size(self, settings: Settings) -> None:
        """The full and the compact window are one, and each remembers its own place."""
        if (compact := settings.compact) == self._compact:
            return
        was_visible = self.isVisible()
        self.hide()
        self._compact = compact
        self._escape()
        for widget in self._full_only:
            widget.setVisible(not compact)
        self._compact_bar.setVisible(compact)
        self._offer_views()
        self._resizer.setIcon(icon("expand" if compact else "compact"))
        describe(self._resizer, "Full window" if compact else "Compact window", keys=COMPACT_KEYS)
        self._studio_layout.setContentsMargins(*(4, 4, 4, 6) if compact else (16, 10, 16, 10))
        self._studio_layout.setSpacing(4 if compact else 8)
        # At once, or the old least size would hold the new one back.
        for part in (self._header, self._studio_pane, self.centralWidget(), self):
            if part and (layout := part.layout()):
                layout.activate()
        self.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint, compact)
        if not self.restoreGeometry(QByteArray.fromBase64(self._places[compact].encode())):
            self.setWindowState(Qt.WindowState.WindowNoState)
            self.resize(SIZES[compact].boundedTo(self.screen().availableSize()))
        if was_visible:
            self.show()
            self.activateWindow()

    def _studio(self) -> QWidget:
        logo = QLabel(pixmap=app_icon().pixmap(26, 26))
        brand, tools = holding(row(logo, label("Downstage", "brand"))), holding(row(self._drawing))
        header = self._header = holding(
            row(brand, STRETCH, tools, STRETCH, air_sign(self.model), self._resizer),
            margins=(4, 0, 4, 0),
        )
        header.setFixedHeight(HEADER_PX)
        footer = holding(
            row(self._figures, STRETCH, self._views.legend, label("F1: keys", "note")),
            margins=(4, 0, 4, 0),
        )
        below = holding(column(self._toolbar, Strip(self.model), footer))
        above = header, self._banner, room_sign(self.model), self._views
        self._studio_layout = column(*above, self.preview, below, self._compact_bar)
        self._studio_layout.setStretchFactor(self.preview, 1)
        self._full_only += brand, tools, below
        return holding(self._studio_layout, "studio")

    def _sidebar(self) -> QWidget:
        model, heading, tabs = self.model, panels.heading, self._tabs
        tabs.setUsesScrollButtons(False)
        tabs.addTab(panels.look_page(model, self._gallery, PresetList(model)), "Look")
        tabs.addTab(self.presenter, "Notes")
        tabs.addTab(panels.speaker_page(model), "Speaker")
        never_show = NeverShow(model, self._show_camera)
        tabs.addTab(panels.cut_out_page(model, self._room_scan, never_show), "Cut-out")
        tabs.addTab(panels.setup_page(model), "Setup")
        describe(tabs.tabBar(), "Settings pages")
        tabs.currentChanged.connect(self._offer_views)
        camera = holding(column(heading("Camera"), SourceList(model)), margins=(20, 14, 20, 6))
        start = holding(column(RecordButton(model), AirButton(model)), margins=(20, 8, 20, 12))
        sidebar = holding(column(camera, tabs, start, spacing=0), "sidebar", (1, 0, 0, 0))
        sidebar.setFixedWidth(SIDEBAR_PX)
        self._full_only.append(sidebar)
        return sidebar

    def _show_camera(self) -> None:
        self._views.pick("camera")
        self._overlays.hint("Drag over what must never be shown. The call does not see this view")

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
    network = f"{status.quality} {Cue.NETWORK} on {status.network_device}"
    names = (network if cue is Cue.NETWORK else cue for cue in sorted(status.cues))
    cues = f"using {', '.join(names)}" if status.cues else "no cue at hand"
    parts = f"{status.fps:.0f} fps", f"{status.latency_ms:.1f} ms", status.backend.upper(), cues
    return "  ·  ".join(parts)
