"""Matte -> Picture."""

from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np

from app.picture import Picture
from app.settings import Settings
from app.stage.blur import paint_blurred_room
from app.stage.geometry import Rect, Size
from app.stage.hands import Gesture, Hands
from app.stage.layout import Director, Placement, slide_room
from app.stage.light import Light
from app.stage.painter import Disc, Painter, Tint, bounds
from app.stage.scenery import Scene, Scenery
from app.stage.slides import Slides
from app.stage.still import yuv
from gpu_kernels import compose
from gpu_kernels.backend import Array, Backend
from gpu_kernels.planes import planes_of
from segmentation.frame import Frame
from segmentation.matte import Matte

CANVASES = 4  # one being painted, and three that may still be on their way to the call
USUAL_STEP_S = 1 / 30  # stands in where the source's clock has stopped or started again
WHITE, SHADOW = yuv((255, 255, 255)), yuv((0, 0, 0))


class Stage:
    """Composes at one size. `live` loads backdrops in the background instead of waiting.

    One thread composes. Any thread may call `backdrop` and read the attributes.
    """

    def __init__(self, backend: Backend, size: Size, live: bool) -> None:
        self.size = size[0] + size[0] % 2, size[1] + size[1] % 2
        self.placement = Placement()  # of the last frame
        self.gesture: Gesture | None = None  # for the preview alone
        self.page_turn = 0  # +1 on the frame that a gesture asks for the next page

        self._backend, self._shape = backend, (self.size[1] * 3 // 2, self.size[0])
        self._scenery, self._director = Scenery(self.size, live), Director(self.size)
        self._painter, self._light, self._hands = Painter(backend, self.size), Light(), Hands()
        self._canvases = cycle([backend.zeros(self._shape, np.uint8) for _ in range(CANVASES)])
        self._flat = np.zeros(self._shape, np.uint8)
        self._uploaded: tuple[Scene, Rect, Array] | None = None
        self._alone: tuple[Scene, Rect, Picture] | None = None
        self._time_s: float | None = None

    @property
    def problem(self) -> str:
        """Why the backdrop asked for is not the one shown."""
        return self._scenery.problem

    @property
    def loading(self) -> bool:
        """The backdrop asked for is on its way."""
        return self._scenery.loading

    @property
    def slides(self) -> Slides | None:
        """The deck on air."""
        return self._scenery.slides

    def compose(self, frame: Frame, matte: Matte, settings: Settings) -> Picture:
        """The picture's memory stays untouched for the next three calls."""
        step_s = self._step_s(frame.time_s)
        scene = self._scenery.scene(settings, step_s)
        camera, slides = (matte.alpha.shape[1], matte.alpha.shape[0]), scene.page is not None
        placement = self._director.place(settings, camera, matte.heads, slides, step_s)
        shown = placement.on_output(bounds(matte))
        bubble = placement.roundness > 0 and not shown.empty
        self.placement = replace(placement, speaker=placement.window if bubble else shown)

        i420 = next(self._canvases)
        canvas = planes_of(i420)
        if scene.blur:
            paint_blurred_room(self._backend, canvas, matte)
        else:
            behind = self._behind(scene, placement.slide, slide_room(settings))
            self._backend.run(compose.copy, self._shape, behind, i420)
        if bubble:
            self._painter.disc(canvas, "bubble", self._bubble(scene))
        # A key colour must not spill, and a page turn must not change the speaker.
        lit = settings.match_light and not (scene.background.plain or slides)
        tint = self._light.tint(scene.background.mean if lit else None, step_s)
        self._painter.speaker(canvas, matte, placement, tint)

        signals = self._hands.read(frame, matte, placement, settings, step_s)
        dot, self.gesture, self.page_turn = signals
        if dot:
            self._painter.disc(canvas, "pointer", dot)
        return Picture(*self._backend.download(i420))

    def cutout(self, matte: Matte) -> Array:
        """The speaker alone, where `compose` has just put them, as RGBA with straight alpha."""
        painted = []
        for level in (0, 255):
            i420 = self._painter.scratch(f"cutout on {level}", self._shape)
            self._backend.run(compose.fill, self._shape, i420, level)
            self._painter.speaker(planes_of(i420), matte, self.placement, Tint())
            painted.append(i420)
        on_black, on_white = self._backend.download(*painted)
        alpha = 255 - cv2.subtract(on_white, on_black)
        rgba = cv2.cvtColor(cv2.divide(on_black, alpha, scale=255), cv2.COLOR_YUV2RGBA_I420)
        rgba[..., 3] = planes_of(alpha).y
        return cv2.copyTo(rgba, planes_of(alpha).y)  # black where it is clear

    def backdrop(self, settings: Settings) -> Picture:
        """The backdrop alone, with nothing of the camera in it and no use of the back end."""
        scene, room, alone = self._scenery.scene(settings, 0), slide_room(settings), self._alone
        if alone is None or alone[:2] != (scene, room):
            picture = Picture(np.empty(self._shape, np.uint8))
            scene.paint(planes_of(picture.i420), room)
            alone = self._alone = scene, room, picture
        return alone[2]

    def close(self) -> None:
        self._scenery.close()

    def _step_s(self, time_s: float) -> float:
        last_s, self._time_s = self._time_s, time_s
        if last_s is None:
            return 0.0
        return time_s - last_s if 0 < time_s - last_s < 10 else USUAL_STEP_S

    def _behind(self, scene: Scene, room: Rect, final_room: Rect) -> Array:
        """The scene on the back end. It is painted and sent there only when it changes."""
        if self._uploaded is None or self._uploaded[:2] != (scene, room):
            scene.paint(planes_of(self._flat), room, sharp=room == final_room)
            self._uploaded = scene, room, self._backend.upload("backdrop", self._flat)
        return self._uploaded[2]

    def _bubble(self, scene: Scene) -> Disc:
        window, roundness = self.placement.window, self.placement.roundness
        radius = min(window.height, window.width * self.size[0] / self.size[1]) / 2
        radii = radius, 1.03 * radius, 1.16 * radius
        colors = scene.background.mean, WHITE, SHADOW
        return Disc(*window.centre, radii, colors, self.placement.opacity * roundness**4)
