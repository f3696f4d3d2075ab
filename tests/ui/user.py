"""Works the window as a person does: by the controls' names, the mouse and the keys."""

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QTabBar, QWidget

from tests.pipeline.rig import shows_speaker, speaker_pixels

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, qtbot, window, camera):
        self.qtbot, self.window, self.camera = qtbot, window, camera
        self.session = window.model.session

    def wait(self, condition):
        """Long enough for kernels to compile on a busy machine."""
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=180_000)

    def call_sees(self, condition):
        """The first frame sent from now on of which `condition` holds."""
        self.camera.frames.clear()
        self.wait(lambda: any(map(condition, self.camera.frames.copy())))
        return next(filter(condition, self.camera.frames.copy()))

    def call_sees_color(self, color, at=(3, 3)):
        return self.call_sees(lambda rgb: np.abs(rgb[at].astype(int) - color).max() <= 6)

    def speaker_settles(self):
        """The speaker's middle across, their top down, and their share of the picture, each 0-1."""
        self.camera.frames.clear()

        def still():
            masks = [speaker_pixels(rgb) for rgb in list(self.camera.frames.copy())[-12:]]
            return len(masks) == 12 and masks[0].any() and (masks[0] ^ masks[-1]).sum() < 8

        self.wait(still)
        mask = speaker_pixels(self.camera.frames[-1])
        y, x = np.transpose(np.argwhere(mask) / mask.shape)
        return x.mean(), y.min(), mask.mean()

    def reads(self):
        return " ".join(w.text() for w in self.window.findChildren(QLabel) if w.isVisible())

    def find(self, name):
        def shown():
            widgets = self.window.findChildren(QWidget)
            return [w for w in widgets if w.accessibleName() == name and w.isVisible()]

        self.wait(lambda: shown() and shown()[0].isEnabled())
        return shown()[0]

    def click(self, name):
        self.qtbot.mouseClick(self.find(name), LEFT)

    def pick(self, text):
        """From a menu."""
        (action,) = (one for one in self.window.findChildren(QAction) if one.text() == text)
        assert action.isEnabled()
        action.trigger()

    def click_tile(self, name, text):
        tiles = self.find(name)
        (index,) = tiles.model().match(
            tiles.model().index(0, 0), Qt.ItemDataRole.DisplayRole, text, 1
        )
        self.qtbot.mouseClick(tiles.viewport(), LEFT, pos=tiles.visualRect(index).center())

    def choose(self, name, text):
        combo = self.find(name)
        self.wait(lambda: combo.findText(text) >= 0)
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
        self.qtbot.keyClick(combo.view(), Qt.Key.Key_Return)
        self.window.activateWindow()

    def turn_to(self, page):
        tabs = self.window.findChild(QTabBar)
        index = [tabs.tabText(i) for i in range(tabs.count())].index(page)
        self.qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(index).center())

    def press(self, key, modifiers=NONE, on=None):
        self.qtbot.keyClick(self.find(on) if on else self.window.focusWidget(), key, modifiers)

    def go_on_air(self):
        self.click("Start virtual camera")
        self.call_sees(shows_speaker)
        return self

    def pick_file(self, path):
        dialog = self.window.findChild(QFileDialog)
        dialog.findChild(QWidget, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        details = Qt.DropAction.CopyAction, data, LEFT, NONE
        QApplication.sendEvent(self.window, entry := QDragEnterEvent(QPointF(9, 9), *details))
        assert entry.isAccepted()
        QApplication.sendEvent(self.window, QDropEvent(QPointF(9, 9), *details))

    def drag(self, start, end):
        """Between two points of the picture, 0-1 each way."""
        preview = self.window.preview
        start, end = (preview.from_picture(*point).toPoint() for point in (start, end))
        self.qtbot.mousePress(preview, LEFT, pos=start)
        self.qtbot.mouseMove(preview, end)
        self.qtbot.mouseRelease(preview, LEFT, pos=end)

    def previews(self, x, y):
        preview = self.window.preview
        return (
            preview.grab().toImage().pixelColor(preview.from_picture(x, y).toPoint()).getRgb()[:3]
        )
