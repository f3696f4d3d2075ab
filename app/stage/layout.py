"""Where the speaker and the slide stand, and the glide from one layout to the next."""

from dataclasses import replace
from typing import NamedTuple

from app.settings import Settings
from app.stage.framing import Framing
from app.stage.geometry import NOWHERE, WHOLE, Rect, Size
from gpu_kernels.maths import clamp, mix
from segmentation.matte import Head

GLIDE_S = 0.35
# Where the head stands, 0-1 across, and the camera picture's height.
SIDES = {"left": (0.17, 0.62), "right": (0.83, 0.62), "beside": (0.86, 0.72)}
SLIDE_BESIDE = Rect(0.025, 0.06, 0.69, 0.88)
BUBBLE_DIAMETER, BUBBLE_MARGIN = 0.36, 0.04  # of the output's shorter side
# Half a head's width and the height of its centre, in the picture that frames it.
PORTRAIT_RADIUS, PORTRAIT_Y = 0.14, 0.42
BUBBLE_RADIUS, BUBBLE_Y = 0.2, 0.47
LARGEST_ZOOM = 2.0  # beyond it, the camera's pixels show


class Placement(NamedTuple):
    """One frame's layout. Points and rectangles are 0-1 across and down the output."""

    camera: Rect = WHOLE  # where the camera's whole picture lies
    handle: Rect = WHOLE  # what a drag moves: that picture before auto-framing, or the bubble
    style: str = "plain"  # or "bubble", "beside" or "just-me", which a drag keeps
    mirrored: bool = False
    opacity: float = 1.0
    window: Rect = WHOLE  # the speaker shows inside it only
    roundness: float = 0.0  # of the window: 1 is the bubble
    slide: Rect = WHOLE  # the room that the page has

    def to_output(self, x: float, y: float) -> tuple[float, float]:
        """From a point of the camera's picture."""
        camera, across = self.camera, 1 - x if self.mirrored else x
        return camera.x + across * camera.width, camera.y + y * camera.height

    def to_camera(self, x: float, y: float) -> tuple[float, float]:
        """The result is outside 0-1 where the output shows nothing of the camera."""
        x, y = (x - self.camera.x) / self.camera.width, (y - self.camera.y) / self.camera.height
        return 1 - x if self.mirrored else x, y

    def on_output(self, part: Rect) -> Rect:
        """What shows of a part of the camera's picture."""
        x, y = self.to_output(part.right if self.mirrored else part.x, part.y)
        rect = Rect(x, y, part.width * self.camera.width, part.height * self.camera.height)
        return rect.within(self.window).within(WHOLE) if self.opacity else NOWHERE

    def as_custom(
        self,
        dx: float = 0,
        dy: float = 0,
        zoom: float = 1,
        about: tuple[float, float] | None = None,
    ) -> dict[str, object]:
        """The settings that hold the speaker here, resized about a point and then moved.

        By default the point is the middle of the picture's lower edge, which the speaker stands on.
        """
        x, y = self.handle.centre
        fixed_x, fixed_y = about or (x, self.handle.bottom)
        scale = clamp(self.handle.height * zoom, 0.1, 3)
        zoom = scale / self.handle.height
        return {
            "layout": "custom",
            "custom_style": self.style,
            "speaker_x": clamp(mix(fixed_x, x, zoom) + dx, -0.5, 1.5),
            "speaker_y": clamp(mix(fixed_y, y, zoom) + dy, -0.5, 1.5),
            "speaker_scale": scale,
        }

    def towards(self, other: "Placement", share: float) -> "Placement":
        return other._replace(
            camera=self.camera.towards(other.camera, share),
            opacity=mix(self.opacity, other.opacity, share),
            window=self.window.towards(other.window, share),
            roundness=mix(self.roundness, other.roundness, share),
            slide=self.slide.towards(other.slide, share),
        )


def slide_room(settings: Settings) -> Rect:
    return SLIDE_BESIDE if _style(settings) == "beside" else WHOLE


def shows_page(settings: Settings) -> bool:
    return _style(settings) != "just-me"


def asks_for_page(settings: Settings) -> bool:
    """Whether or not it has opened."""
    return bool(settings.slides or settings.share) and shows_page(settings)


def stands_left(settings: Settings) -> bool:
    return settings.layout == "left" or (settings.layout == "custom" and settings.speaker_x < 0.45)


def _style(settings: Settings) -> str:
    if settings.layout == "custom":
        return settings.custom_style
    return settings.layout if settings.layout in ("bubble", "beside", "just-me") else "plain"


class Director:
    """Turns the settings, and where the head is, into each frame's placement."""

    def __init__(self, size: Size) -> None:
        self._size, self._framing = size, Framing()
        self._choice: object = None
        self._start = self._last = Placement()
        self._glided_s = GLIDE_S

    def place(
        self, settings: Settings, camera: Size, heads: tuple[Head, ...], slides: bool, step_s: float
    ) -> Placement:
        style = _style(settings)
        choice = settings.layout, style, settings.auto_frame
        if self._choice not in (None, choice):
            self._start, self._glided_s = self._last, 0.0
        self._choice, self._glided_s = choice, self._glided_s + step_s

        head, mirrored = self._framing.follow(heads, step_s), slides and settings.mirror
        width = camera[0] * self._size[1] / (camera[1] * self._size[0])
        placed = self._target(settings, width, replace(head, x=1 - head.x) if mirrored else head)
        if settings.layout == "slide-only":
            placed = self._last._replace(opacity=0.0)  # fade out on the spot
        placed = placed._replace(mirrored=mirrored, style=style, slide=slide_room(settings))
        if (share := self._glided_s / GLIDE_S) < 1:
            placed = self._start.towards(placed, share * share * (3 - 2 * share))
        self._last = placed
        return placed._replace(opacity=0.0) if settings.hidden else placed

    def _target(self, settings: Settings, width: float, head: Head) -> Placement:
        """`width` is the camera picture's when it is as high as the output."""
        if _style(settings) == "bubble":
            return self._bubble(settings, width, head)
        x, y, scale = 0.5, 0.5, 1.0
        if settings.layout == "custom":
            x, y, scale = settings.speaker_x, settings.speaker_y, settings.speaker_scale
        elif settings.layout in SIDES:
            x, scale = SIDES[settings.layout]
            scale /= max(width, 1.0)  # leave room on an output that is narrower than the camera
            x, y = x + (0.5 - head.x) * width * scale, 1 - scale / 2
        camera = unframed = Rect.around(x, y, width * scale, scale)
        if settings.auto_frame:
            zoom = clamp(PORTRAIT_RADIUS / head.radius, 1, LARGEST_ZOOM)
            head_x = SIDES.get(settings.layout, (x,))[0]
            spot = head_x, unframed.y + PORTRAIT_Y * scale
            fills = settings.layout in ("full", "just-me")
            covered = unframed.within(WHOLE) if fills else unframed
            camera = _framed(head, spot, width * scale * zoom, scale * zoom, covered)
        return Placement(camera, unframed, opacity=settings.opacity)

    def _bubble(self, settings: Settings, width: float, head: Head) -> Placement:
        across = self._size[1] / self._size[0]  # an output height, in output widths
        x, y, diameter = settings.speaker_x, settings.speaker_y, settings.speaker_scale
        if settings.layout == "bubble":
            shorter_side = min(self._size) / self._size[1]
            diameter = BUBBLE_DIAMETER * shorter_side
            inset = BUBBLE_MARGIN * shorter_side + diameter / 2
            x, y = 1 - inset * across, 1 - inset
        window = Rect.around(x, y, diameter * across, diameter)
        scale = window.height * clamp(BUBBLE_RADIUS / head.radius, 1, 2 * LARGEST_ZOOM)
        spot = x, window.y + BUBBLE_Y * window.height
        camera = _framed(head, spot, width * scale, scale, window)
        return Placement(camera, window, opacity=settings.opacity, window=window, roundness=1.0)


def _framed(
    head: Head, spot: tuple[float, float], width: float, height: float, covered: Rect
) -> Rect:
    """A camera picture with the head as near to `spot` as it can be while it covers `covered`."""
    spare = covered.right - width
    left = clamp(spot[0] - head.x * width, min(spare, covered.x), max(spare, covered.x))
    top = clamp(spot[1] - head.y * height, covered.bottom - height, covered.y)
    return Rect(left, top, width, height)
