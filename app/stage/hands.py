"""What the hands do on stage: the pointer's dot, and turning the page."""

from dataclasses import replace
from typing import NamedTuple

from app.settings import Settings
from app.stage.layout import Placement
from app.stage.painter import Disc
from app.stage.still import yuv
from segmentation.frame import Frame
from segmentation.hands.finder import HandFinder
from segmentation.hands.grab import Grabs, Phase
from segmentation.hands.hand import in_frame
from segmentation.hands.pointer import Pointer
from segmentation.matte import Matte

# A white rim shows on a red slide too.
DOT_RADII = 0.011, 0.0145, 0.034
DOT_COLORS = yuv((255, 40, 40)), yuv((255, 255, 255)), yuv((255, 40, 40))
DONE_SHOWN_S = 0.4
IDLE_S = 0.06  # between looks for hands, while none is signalling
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
    def __init__(self) -> None:
        self._finder, self._pointer, self._grabs = HandFinder(), Pointer(), Grabs()
        self._done: Gesture | None = None
        self._idle, self._done_s, self._unread_s = False, 0.0, 0.0

    def read(
        self, frame: Frame, matte: Matte, placement: Placement, settings: Settings, step_s: float
    ) -> Signals:
        wanted = (settings.pointer or settings.gestures) and not settings.hidden
        self._unread_s += step_s
        if self._idle and self._unread_s < IDLE_S:
            return Signals()
        step_s, self._unread_s = self._unread_s, 0.0
        hands = self._finder.find(frame.color, matte, step_s) if wanted else []
        if placement.roundness or not placement.opacity:
            # The arm is out of sight, so the camera's whole view stands for the whole slide.
            placement = replace(placement, camera=placement.slide)

        grab, gesture = self._grabs.watch(hands if settings.gestures else [], step_s), None
        if grab and grab.phase != Phase.WAITING:
            frame_heights = RING_M / grab.hand.cell_m / matte.grid.shape[0]
            radius = frame_heights * placement.camera.height
            gesture = Gesture(
                *placement.to_output(*in_frame(grab.hand.palm, matte.grid.shape)),
                radius,
                grab.phase / Phase.DONE,
            )
        turned = grab is not None and grab.phase == Phase.DONE
        self._done_s += step_s
        if turned:
            self._done, self._done_s = gesture, 0.0
        elif self._done_s < DONE_SHOWN_S:
            gesture = self._done or gesture

        # A hand that is turning the page is not pointing.
        self._pointer.follow(hands if settings.pointer and not gesture else [], step_s)
        dot = None
        if self._pointer.strength and settings.pointer and wanted:
            x, y = placement.to_output(*in_frame(self._pointer.tip, matte.grid.shape))
            dot = Disc(x, y, DOT_RADII, DOT_COLORS, self._pointer.strength)
        self._idle = not (dot or grab or gesture)
        return Signals(dot, gesture, int(turned))
