"""The sidebar's pages."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QScrollArea, QWidget

from app.settings import Settings
from app.ui.fields import Slider, choice, slider, switch
from app.ui.model import Model
from app.ui.recording import Microphones
from app.ui.theme import icon
from app.ui.widgets import STRETCH, Item, button, column, holding, label
from segmentation.methods import METHODS, Parameter

SIZES = {None: "Automatic", (640, 360): "360p", (1280, 720): "720p", (1920, 1080): "1080p"}
RATES = {None: "As the camera", 15: "15 fps", 24: "24 fps", 30: "30 fps", 60: "60 fps"}
QUALITIES = {"auto": "Automatic", "best": "Best", "light": "Light"}
MARGIN_NOTES = {  # by whether there is depth
    True: "Low trusts colour, high trusts depth.",
    False: "Low trusts colour, high trusts the person network.",
}


def heading(text: str) -> QLabel:
    return label(text, "heading")


def page(*items: Item) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    bar = area.verticalScrollBar()
    bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
    bar.setEnabled(False)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # nothing shifts
    area.setWidget(holding(column(*items, STRETCH, spacing=10), "page", (20, 12, 12, 12)))
    return area


def speaker_page(model: Model) -> QWidget:
    return page(
        slider(model, "opacity", "Opacity"),
        switch(model, "mirror", "Mirror me in front of slides"),
        switch(model, "auto_frame", "Keep me in frame"),
        switch(model, "match_light", "Match the background's light"),
        label("Drag yourself on the preview to move, or by a corner to resize.", "note", True),
        heading("Hands (experimental)"),
        switch(model, "pointer", "Dot at my fingertip"),
        switch(model, "gestures", "Turn the page by hand"),
        label("To turn the page, raise a hand, close it and open it again.", "note", True),
    )


def cut_out_page(model: Model, room_scan: QWidget) -> QWidget:
    advanced = holding(
        column(
            choice(model, "method", "Method", {name: name for name in METHODS}),
            Parameters(model),
            switch(model, "depth", "Use depth"),
            switch(model, "model", "Use the person network"),
            choice(model, "backend", "Run on", {"auto": "Automatic", "cpu": "CPU", "cuda": "GPU"}),
            spacing=10,
        )
    )
    advanced.hide()

    def unfold() -> None:
        advanced.setVisible(advanced.isHidden())
        fold.setIcon(icon("next" if advanced.isHidden() else "down"))

    fold = button("Advanced", unfold, "next", "Other methods, their parameters, and the cues")
    fold.setObjectName("fold")
    margin_note = label(MARGIN_NOTES[True], "note", True)
    reach = slider(model, "reach_m", "Reach", (0.05, 2.55), "{:.2f} m".format, automatic=0.55)
    model.depth_changed.connect(lambda has_depth: margin_note.setText(MARGIN_NOTES[has_depth]))
    model.depth_changed.connect(reach.setVisible)
    return page(
        choice(model, "quality", "Quality", QUALITIES),
        slider(model, "margin", "Confidence margin", written="{:.2f}".format),
        margin_note,
        reach,
        slider(model, "softness", "Edge softness"),
        room_scan,
        fold,
        advanced,
    )


def setup_page(model: Model) -> QWidget:
    size = choice(model, "size", "Size", SIZES)
    model.ticked.connect(lambda status: size.setEnabled(not (status.on_air or status.recording)))
    return page(
        heading("Microphone"),
        Microphones(model),
        heading("RealSense camera"),
        slider(model, "exposure_ms", "Exposure", (0.5, 33), "{:.1f} ms".format, automatic=16),
        slider(model, "white_balance_k", "White balance", (2800, 6500), "{} K".format, 4650),
        choice(model, "mains", "Mains", {"auto": "Automatic", "50": "50 Hz", "60": "60 Hz"}),
        heading("Virtual camera"),
        size,
        choice(model, "fps", "Frame rate", RATES),
        heading("Window"),
        choice(
            model, "theme", "Theme", {"system": "As the system", "light": "Light", "dark": "Dark"}
        ),
    )


class Parameters(QWidget):
    """The chosen method's summary and sliders."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._summary = model, label(style="note", wrap=True)
        self._sliders = {
            (method, parameter): Slider(
                parameter.label,
                f"{parameter.label}. By default {parameter.default:g}.",
                (parameter.low, parameter.high),
                parameter.written.format,
                partial(self._set, method, parameter),
                automatic=parameter.default,
            )
            for method, info in METHODS.items()
            for parameter in info.parameters
        }
        self.setLayout(column(self._summary, *self._sliders.values(), spacing=10))
        model.follow(self._show)

    def _set(self, method: str, parameter: Parameter, value: float | None) -> None:
        everyone = self._model.settings.parameters
        own = {**everyone.get(method, {}), parameter.name: value}
        chosen = {name: number for name, number in own.items() if number is not None}
        self._model.change(parameters=everyone | {method: chosen})

    def _show(self, settings: Settings) -> None:
        self._summary.setText(METHODS[settings.method].summary)
        for (method, parameter), widget in self._sliders.items():
            widget.setVisible(method == settings.method)
            if method == settings.method:
                widget.show_value(settings.tuning.parameters.get(parameter.name))
