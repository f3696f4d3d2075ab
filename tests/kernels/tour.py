"""Takes tiny frames through every kernel, on any back end."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from app.extras import missing_for
from app.pipeline.processor import Processor
from app.settings import Settings
from app.stage.canvas import Canvas
from app.stage.face_light import FaceLight
from app.stage.geometry import Rect
from app.stage.layout import Placement
from app.stage.never_show import NeverShow
from app.stage.painter import Painter
from app.stage.signs.artwork import Sprite
from app.stage.warm_up import warm_up
from gpu_kernels.planes import new_planes
from segmentation.frame import DepthCamera, Frame, Lens
from segmentation.methods import METHODS
from segmentation.person.networks import Networks
from tests.segmentation.studio import NoFaces, ReddishIsHuman, ReddishMatting, Studio
from tests.stage.rig import figure, matte_of

SIZE = 48, 32
PLAIN = {"background": "#204060"}
LOOKS = (
    {"background": "blur"},
    {**PLAIN, "layout": "bubble"},
    {**PLAIN, "depth": False, "layout": "bubble"},
)


def _frames(studio):
    while True:
        yield _with_right_view(studio.film(studio.person(0.01 * studio.count, 0.8, halo=0.08)), 2)


def _with_right_view(frame, disparity_px):
    return replace(frame, right=np.roll(frame.color, -disparity_px, 1), baseline_m=0.06)


def _results(backend, studio, method, steps):
    with closing(Processor(backend, SIZE, live=False)) as processor:
        processor.segmenter.networks = Networks(
            ReddishIsHuman((16, 24)), NoFaces(), ReddishIsHuman((16, 24)), ReddishMatting()
        )
        processor.segmenter.use_scan([_with_right_view(studio.film([]), 0)])
        for look, frame in steps:
            picture, matte = processor.process(frame, Settings(method=method, **look))
            yield picture.i420.copy()
            yield backend.download(matte.alpha)[0].copy()


def alike(ours, theirs):
    """Rounding may tip a threshold here and there."""
    difference = np.abs(ours.astype(int) - theirs)
    return difference.mean() < 0.1 and (difference > 2).mean() < 0.002


def tour_fusion(backend):
    """Yield each picture and matte."""
    studio = Studio(SIZE)
    frames = _frames(studio)
    steps = [(look, next(frames)) for look in (PLAIN, *LOOKS)]
    studio.light = 0.9
    raw = DepthCamera(steps[0][1].lens, tuple(np.eye(3).flat), (0.01, 0.0, 0.0))
    steps.append((PLAIN, replace(next(frames), depth_camera=raw)))
    steps.append((PLAIN, replace(steps[-1][1], time_s=steps[-1][1].time_s + 0.01)))  # all is kept
    studio.light = 1.0
    yield from _results(backend, studio, "fusion", steps)
    yield from _everyday(backend)


def _everyday(backend):
    """A dim, blue and noisy speaker under face light, beside a never-show area and a sprite."""
    (rgb, alpha, heads), random = figure(SIZE), np.random.default_rng(0)
    light, canvas, painter = FaceLight(backend), Canvas(backend, SIZE), Painter(backend, SIZE)
    for _ in range(2):
        rgb = np.uint8(random.normal((50, 50, 70), 3, rgb.shape))
        matte = matte_of(rgb, alpha, heads, backend=backend)
        matte, tint = light.lit(Frame(rgb, 0.0, Lens.usual(*SIZE)), matte, 1.0, 0.1)
        backend.download(matte.foreground.y)
    matte = NeverShow(backend).without(matte, (Rect(0, 0.8, 1, 0.2),))
    painter.scene(canvas, new_planes(backend, SIZE[::-1]), matte, Placement(), tint)
    painter.sprite(canvas, 0, Sprite.of_rgba(random.integers(0, 256, (6, 10, 4), np.uint8)), 2, 4)
    yield from (result.copy() for result in backend.download(canvas.i420, matte.alpha))


def tour_stage(backend):
    """What only slides and a video with alpha reach."""
    warm_up(backend)
    with closing(Processor(backend, SIZE, live=False)) as processor:
        _, matte = processor.process(next(_frames(Studio(SIZE))), Settings(**PLAIN))
        processor.stage.cutout(matte)


def tour_methods(backend):
    for method in sorted(set(METHODS) - {"fusion"}):
        if missing_for(method):
            continue
        studio = Studio(SIZE)
        frames = _frames(studio)
        yield from _results(backend, studio, method, [(PLAIN, next(frames)) for _ in range(2)])
