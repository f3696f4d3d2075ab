"""The list of cameras, with the demo and recordings."""

from pathlib import Path

from app import sources
from app.pipeline.status import Status
from app.sources.source import Camera
from app.stage.files import VIDEO_SUFFIXES
from app.ui.fields import Combo
from app.ui.model import Model
from app.ui.theme import icon
from app.ui.widgets import ask_for_path

OPENERS = {"Open a video or a .bag…": (".bag", ".db3", *VIDEO_SUFFIXES), "Open a recording…": ()}


class SourceList(Combo):
    def __init__(self, model: Model) -> None:
        super().__init__("Camera", "Where the picture comes from")
        self._app = model
        self._cameras: list[Camera] = []
        self._specs: list[str | None] = []
        self._shown: object = None
        self._looking = False
        self.activated.connect(self._pick)
        model.ticked.connect(self._show)
        self._show(model.session.status)
        self._look()

    def showPopup(self) -> None:
        # Listing RealSenses holds the GIL and so stalls the call. It is done only on demand.
        self._look()
        super().showPopup()

    def _look(self) -> None:
        if not self._looking:
            self._looking = True
            self._app.read(sources.list_cameras, self._found)

    def _found(self, cameras: list[Camera]) -> None:
        self._cameras, self._looking = cameras, False

    def _show(self, status: Status) -> None:
        chosen = self._app.settings.source
        automatic = "Automatic"
        if chosen is None and status.source_name:
            automatic += ": no camera found" if status.stand_in else f": {status.source_name}"
        rows: dict[str | None, tuple[str, str]] = {None: ("camera", automatic)}
        rows |= {camera.spec: ("camera", camera.name) for camera in self._cameras}
        rows["demo"] = "demo", "Demo"
        if chosen and chosen not in rows:
            rows[chosen] = "file", Path(chosen).name
        if (rows, chosen) != self._shown:
            self._shown, self._specs = (rows, chosen), list(rows)
            self.clear()
            for picture, name in (*rows.values(), *(("file", name) for name in OPENERS)):
                self.addItem(icon(picture), name)
            self.setCurrentIndex(self._specs.index(chosen))
            if self.view().isVisible():
                super().showPopup()  # at its new height

    def _pick(self, index: int) -> None:
        if index < len(self._specs):
            self._use(self._specs[index])
        else:
            name, self._shown = self.itemText(index), None
            ask_for_path(self, name.rstrip("…"), OPENERS[name], lambda path: self._use(str(path)))

    def _use(self, spec: str | None) -> None:
        # A calibration and a recording of the room describe the source that is being left.
        if spec != self._app.settings.source:
            self._app.change(source=spec, calibration=None, room=None)
