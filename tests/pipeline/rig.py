"""A scripted room, and a session whose steps and clock a test controls."""

import threading
import time
from contextlib import contextmanager
from functools import cache

import cv2
import numpy as np

from app import sources
from app.errors import UserError
from app.pipeline import production, rehearsal
from app.pipeline.session import Session
from app.settings import Settings
from app.sources.source import Camera, Source
from segmentation.frame import Frame, Lens
from segmentation.person.networks import Networks
from tests.outputs.fake_camera import register_camera

SIZE, FPS = (192, 108), 30.0
BACKDROP = "#3c4678"
# The room is a fine check of two marker colours whose mean is grey: blurred, it has neither.
MARKERS, SPEAKER = ((30, 220, 30), (220, 30, 220)), (215, 120, 90)


def room_pixels(rgb):
    red, green, blue = cv2.split(rgb.astype(np.int16))
    return (green - np.maximum(red, blue) > 60) | (np.minimum(red, blue) - green > 60)


def speaker_pixels(rgb, least=20):
    red, green, blue = cv2.split(rgb.astype(np.int16))
    return (red - np.maximum(green, blue) > least) & (green >= blue - 30)


def shows_speaker(rgb):
    return speaker_pixels(rgb).mean() > 0.01


def leak_px(rgb):
    """How far from the speaker the room shows."""
    room = room_pixels(rgb)
    if not room.any():
        return 0.0
    away = cv2.distanceTransform(np.uint8(~speaker_pixels(rgb, least=0)), cv2.DIST_L2, 3)
    return float(away[room].max())


@cache
def scene(size, speaker_x, depth_spill_px=0):
    """Colour and depth; the speaker stands at `speaker_x` (0-1), or is away."""
    y, x = np.mgrid[: size[1], : size[0]]
    color = np.array(MARKERS, np.uint8)[(y // 2 + x // 2) % 2]
    depth = np.full(size[::-1], 2600, np.uint16)
    if speaker_x is not None:
        across, down = (x - speaker_x * size[0]) / size[1], y / size[1]
        head = np.hypot(across / 0.13, (down - 0.36) / 0.18) < 1
        body = head | (np.hypot(across / 0.34, (down - 1) / 0.5) < 1)
        color[body] = SPEAKER
        depth[cv2.dilate(np.uint8(body), None, iterations=depth_spill_px) > 0] = 900
    return color, depth


class World:
    """The cameras `left` and `right`, and what happens in front of them."""

    def __init__(self, clock, wait=lambda seconds: None):
        self.clock, self.wait = clock, wait
        self.plugged, self.has_depth, self.speaker_x = True, True, 0.5
        self.covered = False
        self.depth_spill_px, self.open_cameras, self.adjusted = 0, 0, []

    def install(self, monkeypatch):
        others = sources.open_source

        def open_source(spec, settings):
            return ScriptedCamera(self, spec) if spec in SIZES else others(spec, settings)

        monkeypatch.setattr(sources, "open_source", open_source)
        cameras = [Camera(spec, spec.title(), "realsense") for spec in SIZES]
        monkeypatch.setattr(sources, "list_cameras", lambda: cameras if self.plugged else [])
        return self


SIZES = {"left": SIZE, "right": (160, 120)}


class ScriptedCamera(Source):
    fps, live = FPS, True

    def __init__(self, world, spec):
        self.world, self.name, self.key, self.size = world, spec.title(), spec, SIZES[spec]
        self._check()
        world.open_cameras += 1

    def frames(self):
        while True:
            self.world.wait(1 / FPS)
            self._check()
            color, depth = scene(self.size, self.world.speaker_x, self.world.depth_spill_px)
            color = np.zeros_like(color) if self.world.covered else color
            seen = self.world.has_depth and not self.world.covered
            depth = depth if seen else np.zeros_like(depth)
            yield Frame(color, self.world.clock(), Lens.usual(*self.size), depth)

    def adjust(self, settings):
        self.world.adjusted.append((settings.exposure_ms, settings.white_balance_k, settings.mains))

    def close(self):
        self.world.open_cameras -= 1

    def _check(self):
        if not self.world.plugged:
            raise UserError(f"{self.name} is unplugged. Plug it in.")


class PersonByColour:
    input_shape = 144, 256

    def __call__(self, rgb):
        return [np.float32(speaker_pixels(np.uint8(255 * rgb), least=50))[..., None]]


class NoFace:
    input_shape = 128, 128

    def __call__(self, rgb):
        return [np.zeros((896, 16), np.float32), np.full((896, 1), -20, np.float32)]


NETWORKS = Networks(PersonByColour(), NoFace(), PersonByColour())


class WeightsAtHand:
    networks, problem = None, ""

    def __init__(self, folder):
        self.folder = folder

    def choose(self, quality, device, fps):
        pass

    def close(self):
        pass


class Rig:
    """No thread of the session runs: each tick takes one step of each worker."""

    def __init__(self, monkeypatch):
        self.now_s = 100.0
        self.world = World(lambda: self.now_s).install(monkeypatch)
        self.camera = register_camera(monkeypatch)
        monkeypatch.setattr(rehearsal, "compile_ahead", lambda *_: None)
        monkeypatch.setattr(production, "WeightsLoader", WeightsAtHand)
        self.session = None

    def open(self, **settings):
        self.close()
        defaults = {"source": "left", "background": BACKDROP, "backend": "cpu", "size": SIZE}
        self.session = Session(Settings(**defaults | settings), lambda: self.now_s)
        self.session.go_on_air()
        return self.session

    def close(self):
        if session := self.session:
            for worker in (session.broadcast, session.capture, session.production):
                worker.close()
            session.sharing.close()
            session.recorder.close()
        self.session = None

    def tick(self, times=1, stalled=(), seconds=1 / FPS):
        for _ in range(times):
            self.now_s += seconds
            for name in ("sharing", "capture", "production", "broadcast", "recorder"):
                if name not in stalled:
                    getattr(self.session, name).step()
        return self.camera.frames[-1] if self.camera.frames else None


def wait_until(condition, patience_s=300):
    """Long enough for every kernel to compile on a busy machine."""
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


@contextmanager
def no_thread_left():
    before = set(threading.enumerate())
    yield
    # The CPU launcher's second thread serves the whole process.
    started = [t for t in threading.enumerate() if t not in before and "kernels" not in t.name]
    for thread in started:
        thread.join(30)
    assert not [thread.name for thread in started if thread.is_alive()]
