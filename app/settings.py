"""Everything that the user can set. The options, the window and the saved file derive from it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from segmentation.methods import METHODS
from segmentation.tuning import Tuning

SMALLEST_SIDE_PX, LARGEST_SIDE_PX = 16, 4096
EVERYTHING, SMALLEST_REGION = (0.0, 0.0, 1.0, 1.0), 0.02
NO_EFFECT = "none"  # the one background that shows the room
LONGEST_LINE, LONGEST_CARD = 80, 200  # characters

Layout = Literal["full", "left", "right", "bubble", "beside", "slide-only", "just-me", "custom"]
Quality = Literal["auto", "finest", "best", "light"]
NetworkDevice = Literal["auto", "cpu", "gpu"]
Notes = Literal["auto", "right", "left", "bottom", "top", "none"]


def _split_size(size: object) -> object:
    if not isinstance(size, str):
        return size
    width, _, height = size.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise ValueError("write it as WIDTHxHEIGHT, such as 1280x720")
    return width, height


def _split_region(region: object) -> object:
    if not isinstance(region, str):
        return region
    if region != "all" and region.count(",") != 3:
        raise ValueError("write it as X,Y,WIDTH,HEIGHT, each from 0 to 1, or all")
    return EVERYTHING if region == "all" else region.split(",")


def _inside(region: tuple[float, ...]) -> tuple[float, ...]:
    x, y, width, height = region
    if min(width, height) < SMALLEST_REGION or max(x + width, y + height) > 1.001:
        raise ValueError(f"it must lie inside the picture, and be at least {SMALLEST_REGION} of it")
    return region


def _shareable(share: str | None) -> str | None:
    if share and not re.fullmatch(r"none|screen(:[1-9][0-9]?)?|window:.+", share):
        raise ValueError("write screen, screen:N, window:TITLE or none")
    return share if share and share != "none" else None


def _no_file(path: object) -> object:
    return None if path in ("", "none") else path


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _known_method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"choose one of {', '.join(METHODS)}")
    return name


Side = Annotated[int, Field(ge=SMALLEST_SIDE_PX, le=LARGEST_SIDE_PX)]
Size = Annotated[tuple[Side, Side], BeforeValidator(_split_size)]
Share = Annotated[float, Field(ge=0, le=1)]
Region = Annotated[
    tuple[Share, Share, Share, Share], BeforeValidator(_split_region), AfterValidator(_inside)
]
Line = Annotated[str, Field(max_length=LONGEST_LINE), AfterValidator(_one_line)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # The camera
    source: str | None = Field(
        default=None,
        description="demo, a camera, a recording folder, a .bag, a .db3 or a video file.",
    )
    calibration: Path | None = Field(
        default=None,
        description="An OpenCV stereo calibration: the source is then a side-by-side pair.",
    )
    exposure_ms: float | None = Field(
        default=None,
        gt=0,
        le=100,
        description="Exposure time of a RealSense. Automatic by default.",
    )
    white_balance_k: int | None = Field(
        default=None,
        ge=2800,
        le=6500,
        description="White balance of a RealSense. Automatic by default.",
    )
    mains: Literal["auto", "50", "60"] = Field(
        default="auto", description="Mains frequency in Hz, so that lamps do not flicker."
    )
    rotate: Annotated[Literal["0", "90", "180", "270"], BeforeValidator(str)] = Field(
        default="0", description="Turn the camera's picture clockwise, in degrees."
    )
    flip: bool = Field(default=False, description="Swap the camera's left and right, once turned.")
    crop_bars: bool = Field(
        default=True, description="Crop the black bars of a phone or a capture card."
    )
    never_show: tuple[Region, ...] = Field(
        default=(),
        description="An area of the source's picture that is always hidden, in shares of its "
        "width and height before it is turned.",
    )
    camera_areas: dict[str, tuple[Region, ...]] = Field(
        default={}, description="The never-show areas drawn in the window, by camera."
    )

    # The cut-out
    method: Annotated[str, AfterValidator(_known_method)] = Field(
        default=Tuning.method, description=f"How the speaker is found: {', '.join(METHODS)}."
    )
    quality: Quality = Field(
        default="auto",
        description="best uses Robust Video Matting, finest gives it twice the pixels, and light "
        "is a small network. auto is best, and in a call whichever this computer keeps up with.",
    )
    parameters: dict[str, dict[str, float]] = Field(
        default={}, description="Each method's own parameters, by method and name."
    )
    margin: Share = Field(
        default=Tuning.margin,
        description="Confidence margin: colour moves the outline where it is surer than this. "
        "0 is colour everywhere, 1 is depth and the network alone.",
    )
    reach_m: float | None = Field(
        default=None,
        ge=0.05,
        le=3,
        description="How far behind the speaker the room begins, in metres. Automatic by default.",
    )
    softness: Share = Field(
        default=Tuning.softness,
        description="Edge softness: 0 is hard, 0.5 as measured, 1 feathered.",
    )
    depth: bool = Field(default=True, description="Use the sensor's depth.")
    model: bool = Field(default=True, description="Use the person network.")
    models: Path | None = Field(
        default=None, description="A folder that holds the networks' weights."
    )
    room: Path | None = Field(default=None, description="A recording of the empty room.")
    backend: Literal["auto", "cpu", "cuda"] = Field(
        default="auto", description="Where the kernels run. auto takes a GPU that proves faster."
    )
    network_device: NetworkDevice = Field(
        default="auto",
        description="Where Robust Video Matting runs. auto takes any GPU that proves faster.",
    )

    # The stage
    background: str = Field(
        default="studio",
        description="A picture, a video, #RRGGBB, blur, green or a built-in's name. none shows "
        "your room.",
    )
    blur: Share = Field(
        default=1.0,
        description="Strength of the blur background: 0 is like a portrait lens, and leaves large "
        "writing readable; 1 hides it.",
    )
    slides: Path | None = Field(
        default=None, description="A PDF, PPTX, ODP or a folder of pictures."
    )
    page: int = Field(default=1, ge=1, description="The page of the slides to show, from 1.")
    step: int = Field(
        default=0, ge=0, description="How many of that page's clicks have been made, in a PPTX."
    )
    blank: bool = Field(default=False, description="Show black in place of the slide or screen.")
    share: Annotated[str | None, AfterValidator(_shareable)] = Field(
        default=None,
        description="What to show live, in place of the slides: screen, screen:N or window:TITLE.",
    )
    region: Region = Field(
        default=EVERYTHING,
        description="The part of the shared picture to show, in shares of its width and height.",
    )
    notes: Notes = Field(
        default="auto", description="The half of each page that holds your notes, and is not shown."
    )
    layout: Layout = Field(default="full", description="Where the speaker stands.")
    speaker_x: float = Field(
        default=0.5,
        ge=-0.5,
        le=1.5,
        description="Custom layout: the camera picture's centre, 0-1 across.",
    )
    speaker_y: float = Field(
        default=0.5,
        ge=-0.5,
        le=1.5,
        description="Custom layout: the camera picture's centre, 0-1 down.",
    )
    speaker_scale: float = Field(
        default=1.0,
        ge=0.1,
        le=3,
        description="Custom layout: the camera picture's height; 1 is the output's.",
    )
    custom_style: Literal["plain", "bubble", "beside", "just-me"] = Field(
        default="plain",
        description="Custom layout: keep the bubble, shrunken slide or absent slide that it had.",
    )
    hidden: bool = Field(default=False, description="Hide the speaker.")
    opacity: Share = Field(
        default=1.0, description="The speaker's opacity, so that text reads through."
    )
    mirror: bool = Field(default=True, description="Mirror the speaker in front of slides.")
    auto_frame: bool = Field(default=False, description="Follow the speaker's head.")
    match_light: bool = Field(
        default=True, description="Tint the speaker gently towards the background."
    )
    face_light: Share = Field(
        default=0.0,
        description="How far a dim or tinted speaker is brightened and white-balanced. 0 is off.",
    )
    pointer: bool = Field(
        default=False, description="Experimental: a dot on the slide, at a pointing fingertip."
    )
    gestures: bool = Field(
        default=False, description="Experimental: close and open a raised hand to turn the page."
    )

    # The signs
    name: Line = Field(default="", description="The name on your name tag.")
    title: Line = Field(default="", description="The tag's second line: a title or pronouns.")
    logo: Annotated[Path | None, BeforeValidator(_no_file)] = Field(
        default=None, description="A PNG or SVG to show in a corner, or none."
    )
    away: bool = Field(default=False, description="Show the away card, and release the camera.")
    away_text: str = Field(
        default="Be right back", max_length=LONGEST_CARD, description="The away card's words."
    )
    away_picture: Annotated[Path | None, BeforeValidator(_no_file)] = Field(
        default=None, description="A picture to show in place of those words, or none."
    )
    away_after_s: float | None = Field(
        default=None,
        ge=1,
        le=3600,
        description="Show the away card while nobody has been there for this long. Never by "
        "default.",
    )

    # The output
    size: Size | None = Field(
        default=None,
        description="Output size, WxH. By default 16:9 and at least 720p in a call, and the "
        "source's in a file.",
    )
    fps: float | None = Field(
        default=None, ge=1, le=120, description="Output frame rate. The source's by default."
    )
    device: str | None = Field(
        default=None, description="The virtual camera, such as /dev/video10, or none."
    )
    microphone: str | None = Field(
        default=None,
        description="The microphone of a recording: a part of its name, or none. The system's "
        "own by default.",
    )

    # The window
    theme: Literal["system", "light", "dark"] = Field(
        default="system", description="The window's colours."
    )
    compact: bool = Field(default=False, description="A small window that stays on top.")

    def changed(self, **changes: Any) -> Self:
        """A validated copy. What held for one deck, page or share does not hold for the next."""
        changed = self.model_validate({**dict(self), **changes})
        lapsed: dict[str, Any] = {}
        if changed.slides != self.slides:
            lapsed |= {"notes": "auto", "step": 0, "blank": False}
        if changes.keys() & {"page", "step"}:
            lapsed |= {"step": 0, "blank": False}
        if changed.share != self.share:
            lapsed |= {"region": EVERYTHING, "blank": False}
        return changed.model_copy(update={k: v for k, v in lapsed.items() if k not in changes})

    @property
    def shares_screen(self) -> bool:
        return (self.share or "").startswith("screen")

    @property
    def tuning(self) -> Tuning:
        parameters = self.parameters.get(self.method, {})
        return Tuning(
            self.method,
            self.margin,
            self.reach_m,
            self.softness,
            self.depth,
            self.model,
            parameters,
        )
