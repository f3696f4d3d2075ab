"""Matte -> Picture."""

from itertools import cycle

import cv2
import numpy as np

from app.picture import Picture
from app.settings import NO_EFFECT, Settings
from app.stage.blur import BlurredRoom
from app.stage.canvas import Canvas
from app.stage.face_light import FaceLight
from app.stage.geometry import NOWHERE, WHOLE, Rect, Size
from app.stage.hands import DOT_COLORS, DOT_RADII, Gesture, Hands, Signals
from app.stage.layout import Director, Placement, asks_for_page, slide_room
from app.stage.light import Light
from app.stage.mapping import Tint
from app.stage.never_show import Areas
from app.stage.no_effect import NoEffect
from app.stage.painter import Disc, Painter
from app.stage.props import Props
from app.stage.scenery import Scene, Scenery
from app.stage.signs.signs import Signs
from app.stage.slides import Slides
from app.stage.still import yuv
from gpu_kernels.backend import Array, Backend
from gpu_kernels.planes import Planes, planes_of
from segmentation.frame import Frame
from segmentation.hands.finder import true_heads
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
        self.page_rect = NOWHERE  # where the slide or the shared picture lay in it
        self.gesture: Gesture | None = None  # for the preview alone
        self.page_turn = 0  # +1 on the frame that a gesture asks for the next page

        self._scenery, self._director = Scenery(self.size, live), Director(self.size)
        self._light, self._signs, self._empty_s = Light(), Signs(self.size, live), 0.0
        self._hands: Hands | None = None
        self._alone: tuple[Scene, Rect, Picture] | None = None
        self._speaker: Array = np.zeros((1, 1), np.uint8)
        self._time_s: float | None = None
        self.move_to(backend)

    def move_to(self, backend: Backend) -> None:
        """The backdrop, which lives on the host, stays as it is."""
        self._backend, self._painter = backend, Painter(backend, self.size)
        self._canvases = [Canvas(backend, self.size) for _ in range(CANVASES)]
        self._turns, self._blur = cycle(self._canvases), BlurredRoom(backend, self.size)
        self._face_light, self._no_effect = FaceLight(backend), NoEffect(backend)
        self._mats: list[tuple[Canvas, Planes]] = []
        self._uploaded: tuple[Picture, Planes] | None = None

    def use(self, props: Props) -> None:
        self._scenery.props = props

    @property
    def problem(self) -> str:
        """Why the backdrop asked for is not the one shown."""
        return self._scenery.problem or self._signs.problem

    @property
    def loading(self) -> bool:
        """The backdrop asked for is on its way."""
        return self._scenery.loading or self._signs.loading

    @property
    def slides(self) -> Slides | None:
        """The deck on air."""
        return self._scenery.slides

    @property
    def speaker_box(self) -> Rect:
        """Around what the last frame shows of the speaker; empty if nothing."""
        placement, (rows, columns) = self.placement, self._speaker.shape
        left, top, width, height = cv2.boundingRect(self._speaker)
        shown = placement.on_output(
            Rect(left / columns, top / rows, width / columns, height / rows)
        )
        return placement.window if placement.roundness and not shown.empty else shown

    def shows_card(self, settings: Settings) -> bool:
        """The user has said that they are away, or nobody has been there for a while."""
        return settings.away or self._empty_s >= (settings.away_after_s or np.inf)

    def compose(self, frame: Frame, matte: Matte, settings: Settings, areas: Areas = ()) -> Picture:
        """The picture is for reading only. It stays as it is for the next three calls.

        The never-show `areas` are out of the matte already, and are kept out of the room here.
        """
        step_s = self._step_s(frame.time_s)
        is_empty = matte.cues and not (matte.lacking or matte.speaker.any())
        self._empty_s = self._empty_s + step_s if is_empty and settings.away_after_s else 0.0
        if self.shows_card(settings):
            self._speaker, self.gesture, self.page_turn = np.zeros((1, 1), np.uint8), None, 0
            return self.backdrop(settings)
        scene = self._scenery.scene(settings, step_s)
        camera, slides = (matte.alpha.shape[1], matte.alpha.shape[0]), scene.page is not None
        placement = self._director.place(settings, camera, true_heads(matte), slides, step_s)
        self.placement, self._speaker = placement, matte.speaker
        self.page_rect = scene.page_rect(placement.slide)

        if scene.blur and self.speaker_box.empty:  # with nobody to show, nothing of the camera is
            scene = scene._replace(blur=False)
        canvas, behind = next(self._turns), self._behind(scene, matte, settings, areas)
        bubble = self._bubble(scene) if placement.roundness and not self.speaker_box.empty else None
        # A key colour must not spill, and a page turn must not change the speaker.
        lit = settings.match_light and not (scene.background.plain or slides)
        tint = self._light.tint(scene.background.mean if lit else None, step_s)
        # By the setting, and not by what has loaded: no failure may leave the room on air.
        if settings.background == NO_EFFECT and not asks_for_page(settings):
            shown, exposure = self._no_effect.whole(frame, matte, areas), Tint()
        else:
            shown, exposure = self._face_light.lit(frame, matte, settings.face_light, step_s)
        self._painter.scene(canvas, behind, shown, placement, exposure.then(tint), bubble)
        for slot, sign in enumerate(self._signs.corners(settings)):
            self._painter.sprite(canvas, slot, *sign)

        dot, self.gesture, self.page_turn = self._signals(frame, matte, settings, step_s)
        if laser := self._scenery.props.laser:
            dot = Disc(*laser, DOT_RADII, DOT_COLORS, 1.0)
        if dot and slides:
            self._painter.disc(canvas, "pointer", dot)
        return Picture(*self._backend.download(canvas.i420))

    def forget(self) -> None:
        """Rely on nothing that has been painted so far."""
        for canvas in self._canvases:
            canvas.soiled = WHOLE

    def cutout(self, matte: Matte) -> Array:
        """The speaker alone, where `compose` has just put them, as RGBA with straight alpha."""
        self._mats = self._mats or [self._mat(level) for level in (0, 255)]
        for canvas, behind in self._mats:
            self._painter.scene(canvas, behind, matte, self.placement, Tint())
        on_black, on_white = self._backend.download(*(canvas.i420 for canvas, _ in self._mats))
        alpha = 255 - cv2.subtract(on_white, on_black)
        rgba = cv2.cvtColor(cv2.divide(on_black, alpha, scale=255), cv2.COLOR_YUV2RGBA_I420)
        rgba[..., 3] = planes_of(alpha).y
        return cv2.copyTo(rgba, planes_of(alpha).y)  # black where it is clear

    def backdrop(self, settings: Settings) -> Picture:
        """The backdrop alone, with nothing of the camera in it and no use of the back end."""
        scene = self._scenery.scene(settings, 0)  # behind the card too, a deck opens and turns
        if self.shows_card(settings):
            return self._signs.card(settings)
        return self._painted(scene, slide_room(settings))

    def close(self) -> None:
        self._scenery.close()
        self._signs.close()

    def _mat(self, level: int) -> tuple[Canvas, Planes]:
        """A canvas, and a backdrop for it with this level in all three planes."""
        canvas = Canvas(self._backend, self.size)
        return canvas, planes_of(self._backend.keep(np.full(canvas.i420.shape, level, np.uint8)))

    def _step_s(self, time_s: float) -> float:
        last_s, self._time_s = self._time_s, time_s
        if last_s is None:
            return 0.0
        return time_s - last_s if 0 < time_s - last_s < 10 else USUAL_STEP_S

    def _signals(self, frame: Frame, matte: Matte, settings: Settings, step_s: float) -> Signals:
        if settings.hidden or not (settings.pointer or settings.gestures):
            self._hands = None
            return Signals()
        self._hands = self._hands or Hands()
        return self._hands.read(frame, matte, self.placement, settings, step_s)

    def _painted(self, scene: Scene, room: Rect) -> Picture:
        alone = self._alone
        if alone is None or alone[:2] != (scene, room):
            alone = self._alone = scene, room, scene.picture(room)
        return alone[2]

    def _behind(self, scene: Scene, matte: Matte, settings: Settings, areas: Areas) -> Planes:
        """The scene on the back end. It is painted and sent there only when it changes."""
        if scene.blur:
            if self._blur.update(matte, settings.blur, areas) or self._uploaded:
                self._uploaded = None
                self.forget()
            return self._blur.planes
        room, final_room = self.placement.slide, slide_room(settings)
        gliding = scene.page and room != final_room
        picture = scene.picture(room, sharp=False) if gliding else self._painted(scene, final_room)
        if self._uploaded is None or self._uploaded[0].i420 is not picture.i420:
            self._uploaded = picture, planes_of(self._backend.upload("backdrop", picture.i420))
            self.forget()
        return self._uploaded[1]

    def _bubble(self, scene: Scene) -> Disc:
        window, roundness = self.placement.window, self.placement.roundness
        radius = min(window.height, window.width * self.size[0] / self.size[1]) / 2
        radii = radius, 1.03 * radius, 1.16 * radius
        colors = scene.background.mean, WHITE, SHADOW
        return Disc(*window.centre, radii, colors, self.placement.opacity * roundness**4)
