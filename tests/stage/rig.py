"""A stage, fed with mattes that the test draws, so that the right picture is known exactly."""

import time
from dataclasses import dataclass

import cv2
import numpy as np

from app.settings import Settings
from app.stage.stage import Stage
from assets.sample_deck import box, pdf
from gpu_kernels.cpu import HOST
from gpu_kernels.planes import Converter, Planes
from segmentation.frame import Frame, Lens
from segmentation.grid import Grid, grid_shape
from segmentation.matte import Head, Matte

SIZE = 320, 180
RED, GREEN, BLUE, YELLOW = (220, 30, 30), (30, 200, 60), (30, 60, 220), (230, 220, 40)
MAGENTA, WHITE, BLACK = (230, 30, 230), (255, 255, 255), (0, 0, 0)
SPEAKER, ROOM = YELLOW, MAGENTA


@dataclass(frozen=True)
class Shot(Matte):
    """A matte that remembers its frame."""

    rgb: np.ndarray = None


def matte_of(rgb, alpha, heads=(), depth_m=None, focal=0.72, time_s=0.0, backend=HOST):
    cells = grid_shape(alpha.shape)[::-1]
    planes = Converter(HOST, alpha.shape).convert(rgb)
    small = [cv2.resize(plane, cells, interpolation=cv2.INTER_AREA) for plane in planes]
    color = np.float32(small) - np.float32([16, 128, 128])[:, None, None]
    inverse_depth = np.zeros(cells[::-1], np.float32)
    if depth_m is not None:
        inverse_depth = cv2.resize(
            np.float32(1 / depth_m), cells, interpolation=cv2.INTER_NEAREST_EXACT
        )
    speaker = np.uint8(cv2.resize(alpha, cells, interpolation=cv2.INTER_AREA) > 127)
    grid = Grid(color, inverse_depth, focal * cells[0], time_s)
    kept = Planes(*map(backend.keep, planes)), backend.keep(alpha)
    return Shot(*kept, grid, speaker, heads, rgb=rgb)


def figure(size=SIZE, x=0.5, y=0.4, radius=0.15):
    """A round head on a body that leaves the frame at the bottom: colour, alpha and the head."""
    width, height = size
    alpha = np.zeros((height, width), np.uint8)
    centre, r = (round(x * width), round(y * height)), round(radius * height)
    cv2.circle(alpha, centre, r, 255, -1)
    cv2.rectangle(alpha, (centre[0] - r // 2, centre[1]), (centre[0] + r // 2, height), 255, -1)
    rgb = np.where(alpha[..., None] > 0, SPEAKER, ROOM).astype(np.uint8)
    return rgb, alpha, (Head(x, y, radius, 0.0),)


class Rig:
    def __init__(self, size=SIZE, live=False, backend=HOST, **settings):
        self.stage = Stage(backend, size, live)
        self.settings = Settings(**{"background": "#000000", **settings})
        self.matte, self.time_s = matte_of(*figure(), backend=backend), 0.0

    def set(self, **changes):
        self.settings = self.settings.changed(**changes)
        return self

    def picture(self, matte=None, step_s=1 / 30):
        self.matte, self.time_s = matte or self.matte, self.time_s + step_s
        frame = Frame(self.matte.rgb, self.time_s, Lens.usual(*self.matte.alpha.shape[::-1]))
        return self.stage.compose(frame, self.matte, self.settings)

    def rgb(self, matte=None, step_s=1 / 30):
        return self.picture(matte, step_s).rgb()

    def settled(self):
        return self.rgb(step_s=1)

    def backdrop(self):
        return self.stage.backdrop(self.settings).rgb()


def near(rgb, color, tolerance=12):
    return (np.abs(np.asarray(rgb, int) - color) <= tolerance).all(-1)


def box_of(rgb, color, tolerance=40):
    """Left, top, width and height of what has this colour."""
    return cv2.boundingRect(np.uint8(near(rgb, color, tolerance)))


def wait_for(condition, patience_s=60):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def write_deck(path, colors, size_pt=(960, 540)):
    """Each page has one colour, and a white mark in its upper left corner."""
    width, height = size_pt
    mark = box("ffffff", 0, 0.8 * height, 0.2 * width, 0.2 * height)
    pages = [box(bytes(color).hex(), 0, 0, width, height) + mark for color in colors]
    path.write_bytes(pdf(pages, size_pt))
    return path


def write_deck_with_notes(path, place, heading=True, slide_pt=(448, 252)):
    """Two blue slides, of which the second has red notes, laid out as Beamer does."""
    width, height = slide_pt
    second = (width, 0) if place in ("left", "right") else (0, height)
    (x, y), at = (second, (0, 0)) if place in ("right", "top") else ((0, 0), second)
    slide = box(bytes(BLUE).hex(), *at, width, height)
    notes = box("e6e6e6", x, y, width, height) + box(bytes(RED).hex(), x + 20, y + 20, 200, 100)
    notes += box("cccccc", x, y + 0.75 * height, width, height / 4) * heading
    path.write_bytes(pdf([slide, notes + slide], (width + second[0], height + second[1])))
    return path
