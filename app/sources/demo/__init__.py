"""An endless drawn scene with depth, for trying Downstage with no camera."""

from collections.abc import Iterator
from itertools import count
from math import cos, pi, sin

import cv2
import numpy as np

from app.settings import Settings
from app.sources.demo import presenter
from app.sources.demo.paint import Canvas
from app.sources.demo.room import draw_room
from app.sources.source import Source
from gpu_kernels.backend import Array
from segmentation.frame import Frame, Lens

PRESENTER_MM = 950
POINTS_EVERY_S, BLINKS_EVERY_S = 8.0, 3.7
SHADOW_WIDTH = 0.012  # of the frame: the strip beside the presenter that the projector can't light
NOISE_ROWS = 61  # grain is drawn once, this much too tall, and slid from frame to frame


class Demo(Source):
    """Drawn at the output's height, so that it is sharp."""

    name, key, fps = "Demo", "demo", 30.0

    def __init__(self, spec: str, settings: Settings) -> None:
        scale = self._scale = max(min(settings.size[1] if settings.size else 720, 2160), 72) / 720
        room = draw_room(scale)
        rows, columns = room.alpha.shape
        self.size = columns, rows
        self._room, self._room_mm = room.color, (1000 * room.depth_m).astype(np.uint16)
        self._hair = Part(presenter.draw_back_hair(scale), PRESENTER_MM + 70)
        self._body = Part(presenter.draw_body(scale), PRESENTER_MM + 40)
        self._heads = [Part(presenter.draw_head(scale, b), PRESENTER_MM) for b in (False, True)]
        self._upper_arm = Part(presenter.draw_upper_arm(scale), PRESENTER_MM + 20)
        self._forearm = Part(presenter.draw_forearm(scale), PRESENTER_MM - 50)
        random, tall = np.random.default_rng(0), rows + NOISE_ROWS
        self._grain = random.integers(0, 4, (tall, columns, 3), np.uint8)
        # In 1/1024: a stereo camera errs in blotches, and here and there finds no match.
        blotches = cv2.resize(random.standard_normal((90, 150), np.float32), (columns, tall))
        self._depth_gain = np.where(blotches > 2.2, 0, 1024 + 4 * blotches).astype(np.uint16)

    def frames(self) -> Iterator[Frame]:
        return map(self.frame, count())

    def frame(self, number: int) -> Frame:
        time_s = number / self.fps
        color, depth = self._room.copy(), self._room_mm.copy()
        for part, placing in self._pose(time_s):
            part.paste(np.diag([self._scale, self._scale, 1]) @ placing, color, depth)
        near = cv2.inRange(depth, (0,), (2 * PRESENTER_MM,))
        shift = max(round(SHADOW_WIDTH * self.size[0]), 1)
        depth[:, :-shift][near[:, shift:] > near[:, :-shift]] = 0
        top = number * 23 % NOISE_ROWS
        rows = np.s_[top : top + self.size[1]]
        cv2.add(color, self._grain[rows], color)
        cv2.multiply(depth, self._depth_gain[rows], depth, 1 / 1024)
        return Frame(color, time_s, Lens.usual(*self.size), depth)

    def _pose(self, time_s: float) -> list[tuple["Part", Array]]:
        """The parts from back to front, each with its place on the sheet."""
        swing = 0.5 + 0.9 * -cos(2 * pi * (time_s + 1.5) / POINTS_EVERY_S)
        pointing = 0.5 - 0.5 * cos(pi * min(max(swing, 0), 1))
        body = _turn(presenter.HIP, 1.6 * sin(0.9 * time_s) + 0.5 * sin(2.1 * time_s))
        head = body @ _turn(presenter.NECK, 2.5 * sin(1.3 * time_s) - 3 * pointing)
        upper_arm = body @ _turn(presenter.SHOULDER, 30 * pointing - 4)
        bend = 12 - 74 * pointing + 4 * sin(3 * time_s)
        return [
            (self._hair, head),
            (self._upper_arm, upper_arm),
            (self._body, body),
            (self._heads[time_s % BLINKS_EVERY_S > BLINKS_EVERY_S - 0.13], head),
            (self._forearm, upper_arm @ _turn(presenter.ELBOW, bend)),
        ]


class Part:
    """A drawing that is rounded towards the camera and can be pasted at any angle."""

    def __init__(self, canvas: Canvas, depth_mm: int) -> None:
        solid = (canvas.alpha > 0.5).astype(np.uint8)
        inside = cv2.distanceTransform(solid, cv2.DIST_L2, 3) / canvas.scale
        self._depth = (solid * (depth_mm - 7 * np.sqrt(inside))).astype(np.uint16)
        alpha = canvas.alpha[..., None]
        self._rgba = np.dstack([canvas.color * alpha, 255 * alpha]).round().astype(np.uint8)
        (left, top), step = canvas.corner, 1 / canvas.scale
        self._to_sheet = np.array([[step, 0, left], [0, step, top], [0, 0, 1]])

    def paste(self, sheet_to_frame: Array, color: Array, depth: Array) -> None:
        move, (rows, columns) = (sheet_to_frame @ self._to_sheet)[:2], self._depth.shape
        corners = move @ [[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]]
        start = np.maximum(corners.min(1), 0).astype(int)
        end = np.minimum(corners.max(1), depth.shape[::-1]).astype(int)
        move[:, 2] -= start
        size, area = (end - start).tolist(), np.s_[start[1] : end[1], start[0] : end[0]]
        rgba = cv2.warpAffine(self._rgba, move, size)
        clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(rgba, 3)), cv2.COLOR_GRAY2RGB)
        behind = cv2.multiply(color[area], clear, scale=1 / 255)
        cv2.add(behind, cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), color[area])
        own = cv2.warpAffine(self._depth, move, size, flags=cv2.INTER_NEAREST)
        np.copyto(depth[area], own, where=own > 0)


def _turn(joint: tuple[int, int], degrees: float) -> Array:
    return np.vstack([cv2.getRotationMatrix2D(joint, degrees, 1), [0, 0, 1]])
