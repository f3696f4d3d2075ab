"""The sidebar's pages."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QScrollArea, QWidget

from app.settings import LONGEST_CARD, LONGEST_LINE, Settings
from app.stage.backgrounds import BLUR
from app.stage.blur import hidden_letters
from app.stage.files import PICTURE_SUFFIXES
from app.ui.fields import Slider, choice, file, slider, switch, text
from app.ui.model import Model
from app.ui.recording import Microphones
from app.ui.theme import icon
from app.ui.widgets import STRETCH, Item, button, column, holding, label
from segmentation.methods import METHODS, Parameter

NETWORK_DEVICES = {"auto": "Automatic", "cpu": "CPU", "gpu": "GPU"}
BACKENDS = {"auto": "Automatic", "cpu": "CPU", "cuda": "NVIDIA GPU"}
SIZES = {None: "Automatic", (640, 360): "360p", (1280, 720): "720p", (1920, 1080): "1080p"}
RATES = {None: "As the camera", 15: "15 fps", 24: "24 fps", 30: "30 fps", 60: "60 fps"}
QUALITIES = {"auto": "Automatic", "finest": "Finest", "best": "Best", "light": "Light"}
ROTATIONS = {"0": "None", "90": "90° clockwise", "180": "180°", "270": "90° anticlockwise"}
ABSENCES = {None: "Never", 10: "After 10 s", 30: "After 30 s", 120: "After 2 min"}
PARAMETER_NOTES = {
    "zone": "How far colour may move the outline.",
    "stage": "Stops after one of the paper's steps.",
    "deviation": "Higher takes more change for noise.",
    "rate": "Higher learns a changed room sooner.",
    "radius": "Higher takes more change for the room.",
    "scale": "Higher is more tolerant where the room is busy.",
    "step": "Lower parts you from nearer things.",
    "coherence": "Higher gives a smoother outline.",
    "attenuation": "Higher ignores more of the room's own edges.",
    "color": "Higher trusts colour over the other cues.",
}
MARGIN_NOTE = "Low gives hair detail, high a clean edge."


def heading(words: str) -> QLabel:
    return label(words, "heading")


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


def look_page(model: Model, gallery: QWidget, presets: QWidget) -> QWidget:
    blur = slider(model, "blur", "Blur strength", "")

    def show(settings: Settings) -> None:
        blur.setHidden(settings.background != BLUR)
        letters = hidden_letters(settings.blur)
        blur.note.setText(f"Writing over {letters:.0%} of the height may be read.")

    widget = page(
        heading("Background"),
        gallery,
        blur,
        heading("Presets"),
        presets,
        heading("Away card"),
        text(model, "away_text", "Words on the card", LONGEST_CARD),
        file(model, "away_picture", "Picture for the card", PICTURE_SUFFIXES),
        choice(model, "away_after_s", "If I leave", ABSENCES),
    )
    model.follow(show)
    return widget


def speaker_page(model: Model) -> QWidget:
    return page(
        slider(model, "face_light", "Face light", "Brightens you, if your light is poor."),
        slider(model, "opacity", "Opacity", "Lower lets a slide read through you."),
        switch(model, "mirror", "Mirror me in front of slides"),
        switch(model, "auto_frame", "Keep me in frame"),
        switch(model, "match_light", "Match the background's light"),
        label("Drag yourself on the preview to move, or by a corner to resize.", "note", True),
        heading("Name tag"),
        text(model, "name", "Name", LONGEST_LINE),
        text(model, "title", "Title or pronouns", LONGEST_LINE),
        file(model, "logo", "Logo", (".svg", *PICTURE_SUFFIXES)),
        heading("Hands (experimental)"),
        switch(model, "pointer", "Dot at my fingertip"),
        switch(model, "gestures", "Turn the page by hand"),
        label("To turn the page, raise a hand, close it and open it again.", "note", True),
    )


def cut_out_page(model: Model, room_scan: QWidget, never_show: QWidget) -> QWidget:
    advanced = holding(
        column(
            choice(model, "method", "Method", {name: name for name in METHODS}),
            Parameters(model),
            switch(model, "depth", "Use depth"),
            switch(model, "model", "Use the person network"),
            choice(model, "network_device", "Network on", NETWORK_DEVICES),
            choice(model, "backend", "Pixels on", BACKENDS),
            spacing=10,
        )
    )
    advanced.hide()

    def unfold() -> None:
        advanced.setVisible(advanced.isHidden())
        fold.setIcon(icon("next" if advanced.isHidden() else "down"))

    fold = button("Advanced", unfold, "next", "Other methods, their parameters, and the cues")
    fold.setObjectName("fold")
    margin = slider(model, "margin", "Confidence margin", MARGIN_NOTE, written="{:.2f}".format)
    reach_note = "How far behind you the room begins."
    reach = slider(
        model, "reach_m", "Reach", reach_note, (0.05, 2.55), "{:.2f} m".format, automatic=0.55
    )
    model.depth_changed.connect(reach.setVisible)
    return page(
        choice(model, "quality", "Quality", QUALITIES),
        margin,
        reach,
        slider(model, "softness", "Edge softness", "Low is a hard outline, high a feathered one."),
        room_scan,
        never_show,
        fold,
        advanced,
    )


def setup_page(model: Model) -> QWidget:
    size = choice(model, "size", "Size", SIZES)
    model.ticked.connect(lambda status: size.setEnabled(not (status.on_air or status.recording)))
    return page(
        heading("Microphone"),
        Microphones(model),
        heading("Picture"),
        choice(model, "rotate", "Rotate", ROTATIONS),
        switch(model, "flip", "Flip left and right"),
        switch(model, "crop_bars", "Crop black bars"),
        heading("RealSense camera"),
        slider(
            model,
            "exposure_ms",
            "Exposure",
            "Longer is brighter, but blurs motion.",
            (0.5, 33),
            "{:.1f} ms".format,
            automatic=16,
        ),
        slider(
            model,
            "white_balance_k",
            "White balance",
            "Low suits lamps, high suits daylight.",
            (2800, 6500),
            "{} K".format,
            4650,
        ),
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
                PARAMETER_NOTES.get(parameter.name, f"By default {parameter.default:g}."),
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
