"""The process that captures with Qt Multimedia. It answers `app.sharing.qt`."""

import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic, sleep

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QImage, QPainter, QScreen
from PySide6.QtMultimedia import (
    QCapturableWindow,
    QMediaCaptureSession,
    QScreenCapture,
    QVideoSink,
    QWindowCapture,
)

from app.errors import UserError
from app.sharing.desktop import CLOSED, THUMBNAIL_SIZE, Surface, framed
from app.stage.geometry import WHOLE
from gpu_kernels.backend import Array

POLL_S, THUMBNAIL_PATIENCE_S = 0.01, 0.5
ARROW = (0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12)


def serve(pipe: Connection[object, tuple[str, ...]]) -> None:
    os.environ["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"  # no icon in the Dock
    application, capturer = QGuiApplication(["downstage"]), Capturer()
    with suppress(EOFError, OSError):
        while True:
            application.processEvents()
            if pipe.poll(POLL_S):
                name, *arguments = pipe.recv()
                try:
                    pipe.send(getattr(capturer, name)(*arguments))
                except UserError as error:
                    pipe.send(error)


class Capturer:
    def __init__(self) -> None:
        self._session, self._sink = QMediaCaptureSession(), QVideoSink()
        self._session.setVideoSink(self._sink)
        self._sink.videoFrameChanged.connect(self._note_frame)
        self._capture: QScreenCapture | QWindowCapture | None = None
        self._sources: dict[Surface, QScreen | QCapturableWindow] = {}
        self._fresh, self._cursor = False, QPoint()
        self._portal = bool(os.environ.get("WAYLAND_DISPLAY"))
        self._last: Array | None = None

    def surfaces(self) -> list[Surface]:
        if self._portal:  # the portal lets the user choose
            chooser = Surface("screen:1", "Choose a screen…")
            self._sources = {chooser: QGuiApplication.primaryScreen()}
            return [chooser]
        screens = enumerate(QGuiApplication.screens(), 1)
        self._sources = {Surface(f"screen:{n}", f"Screen {n}"): screen for n, screen in screens}
        windows = [(one.description(), one) for one in QWindowCapture.capturableWindows()]
        titles = [title for title, _ in windows]
        for index, (title, window) in enumerate(windows):
            own = title == "Downstage" or title.startswith("Downstage: ")
            twin = f" ({titles[: index + 1].count(title)})" * (titles.count(title) > 1)
            if title and not own:
                self._sources[Surface(f"window:{title}{twin}", title)] = window
        return list(self._sources)

    def thumbnail(self, surface: Surface) -> Array | None:
        if self._portal:
            return None
        self.open(surface)
        end_s = monotonic() + THUMBNAIL_PATIENCE_S
        with suppress(UserError):
            while monotonic() < end_s:
                QGuiApplication.processEvents()
                if (bgra := self.grab()) is not None:
                    return framed(bgra, WHOLE, THUMBNAIL_SIZE)
                sleep(POLL_S)
        return None

    def open(self, surface: Surface) -> None:
        if self._capture:
            self._capture.stop()
            QGuiApplication.processEvents()  # frames on their way are the last surface's
        if isinstance(source := self._sources[surface], QScreen):
            self._capture = screen = QScreenCapture()
            screen.setScreen(source)
            self._session.setScreenCapture(screen)
        else:
            self._capture = window = QWindowCapture()
            window.setWindow(source)
            self._session.setWindowCapture(window)
        self._fresh, self._last = False, None
        self._capture.start()

    def grab(self) -> Array | None:
        capture = self._capture
        if isinstance(capture, QWindowCapture) and not capture.window().isValid():
            raise UserError(CLOSED)
        if capture and capture.error() != capture.Error.NoError:
            raise UserError(
                f"The capture has failed ({capture.errorString()}). "
                "Allow Downstage to record the screen, and share it again."
            )
        # Wayland does not tell where the cursor is, and macOS draws it by itself.
        draws = isinstance(capture, QScreenCapture) and not (
            self._portal or sys.platform == "darwin"
        )
        moved = draws and self._last is not None and QCursor.pos() != self._cursor
        if not (self._fresh or moved) or (image := self._sink.videoFrame().toImage()).isNull():
            return None
        self._fresh, image = False, image.convertToFormat(QImage.Format.Format_RGB32)
        if draws and isinstance(capture, QScreenCapture):
            self._draw_cursor(image, capture.screen())
        bgra = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
        if self._last is not None and np.array_equal(bgra.view("u4"), self._last.view("u4")):
            return None
        self._last = bgra.copy()
        return self._last

    def _note_frame(self) -> None:
        self._fresh = True

    def _draw_cursor(self, image: QImage, screen: QScreen) -> None:
        self._cursor, place = QCursor.pos(), screen.geometry()
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(image.width() / place.width(), image.height() / place.height())
            painter.translate(self._cursor - place.topLeft())
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon([QPointF(*corner) for corner in ARROW])
