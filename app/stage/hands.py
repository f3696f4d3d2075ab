"""What the hands do on stage: the pointer's dot, and turning the page."""

from typing import NamedTuple

from app.settings import Settings
from app.stage.layout import Placement
from app.stage.painter import Disc
from app.stage.still import yuv
from segmentation.frame import Frame
from segmentation.hands.finder import HandFinder
from segmentation.hands.grab import Grabs, Phase
from segmentation.hands.hand import Hand, in_frame
from segmentation.hands.pointer import Pointer
from segmentation.matte import Matte

# A white rim shows on a red slide too.
DOT_RADII = 0.011, 0.0145, 0.034
DOT_COLORS = yuv((255, 40, 40)), yuv((255, 255, 255)), yuv((255, 40, 40))
DONE_SHOWN_S = 0.4
LOOK_EVERY_S = 0.06  # but on every frame while a gesture is under way
RING_M = 0.14  # a ring of this radius holds an open hand


class Gesture(NamedTuple):
    """A raised hand that may turn the page. Its place is 0-1 across and down the output."""

    x: float
    y: float
    radius: float  # in output heights
    progress: float  # 1/3: seen and open; 2/3: closed; 1: opened again, and the page has turned


class Signals(NamedTuple):
    dot: Disc | None = None
    gesture: Gesture | None = None
    page_turn: int = 0


class Hands:
    """For as long as a feature of the hands is on."""

    def __init__(self) -> None:
        self._finder, self._pointer, self._grabs = HandFinder(), Pointer(), Grabs()
        self._gesture: Gesture | None = None
        self._done_s, self._unseen_s, self._grabbing = DONE_SHOWN_S, LOOK_EVERY_S, False

    def read(
        self, frame: Frame, matte: Matte, placement: Placement, settings: Settings, step_s: float
    ) -> Signals:
        if placement.roundness or not placement.opacity:
            # The arm is out of sight, so the camera's whole view stands for the whole slide.
            placement = placement._replace(camera=placement.slide)
        self._unseen_s, self._done_s = self._unseen_s + step_s, self._done_s + step_s
        turned = False
        if self._grabbing or self._unseen_s >= LOOK_EVERY_S:
            hands = self._finder.find(frame.color, matte, self._unseen_s)
            turned = self._watch(hands if settings.gestures else [], matte, placement)
            # A hand that is turning the page is not pointing.
            self._pointer.see(hands if settings.pointer and not self._gesture else [])
            self._unseen_s = 0.0
        self._pointer.advance(step_s)
        dot = None
        if self._pointer.strength and settings.pointer:
            x, y = placement.to_output(*in_frame(self._pointer.tip, matte.grid.shape))
            dot = Disc(x, y, DOT_RADII, DOT_COLORS, self._pointer.strength)
        return Signals(dot, self._gesture, int(turned))

    def _watch(self, hands: list[Hand], matte: Matte, placement: Placement) -> bool:
        """Whether the page has just been turned."""
        grab = self._grabs.watch(hands, self._unseen_s)
        self._grabbing = grab is not None
        if self._done_s < DONE_SHOWN_S:
            return False
        self._gesture = None
        if grab is None or grab.phase == Phase.WAITING:
            return False
        x, y = placement.to_output(*in_frame(grab.hand.palm, matte.grid.shape))
        radius = RING_M / grab.hand.cell_m / matte.grid.shape[0] * placement.camera.height
        self._gesture = Gesture(x, y, radius, grab.phase / Phase.DONE)
        if grab.phase == Phase.DONE:
            self._done_s = 0.0
        return grab.phase == Phase.DONE
