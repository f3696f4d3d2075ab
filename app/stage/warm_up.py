"""Runs each of the stage's kernels once, so that none is first compiled in the middle of a call."""

from contextlib import closing

import numpy as np

from app.settings import Settings
from app.stage.canvas import Canvas
from app.stage.layout import Placement
from app.stage.mapping import Tint
from app.stage.painter import Painter
from app.stage.signs.artwork import Sprite
from app.stage.stage import Stage
from gpu_kernels.backend import Backend
from gpu_kernels.planes import new_planes
from segmentation.frame import Frame, Lens
from segmentation.grid import Grid, grid_shape
from segmentation.hands.limbs import steps_from_chest
from segmentation.matte import Head, Matte

SIDE_PX = 32


def warm_up(backend: Backend) -> None:
    size, cells = (SIDE_PX, SIDE_PX), grid_shape((SIDE_PX, SIDE_PX))
    frame = Frame(np.zeros((*size, 3), np.uint8), 0.0, Lens.usual(*size))
    grid = Grid(np.zeros((3, *cells), np.float32), np.zeros(cells, np.float32), 1.0, 0.0)
    alpha, speaker = backend.zeros(size, np.uint8), np.ones(cells, np.uint8)
    matte = Matte(new_planes(backend, size), alpha, grid, speaker, (Head(0.5, 0.5, 0.3, 0.0),))
    for settings in Settings(background="blur"), Settings(layout="bubble", face_light=1):
        with closing(Stage(backend, size, live=False)) as stage:
            stage.compose(frame, matte, settings)
    canvas, painter = Canvas(backend, size), Painter(backend, size)
    painter.scene(canvas, new_planes(backend, size), matte, Placement(mirrored=True), Tint())
    painter.sprite(canvas, 0, Sprite.of_rgba(np.zeros((4, 4, 4), np.uint8)), 2, 2)
    backend.download(canvas.i420)
    steps_from_chest(speaker, grid.depth_m, 0, 0)
