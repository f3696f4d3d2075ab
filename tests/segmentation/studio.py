"""Generated frames whose truth is known. Lengths are in frame heights, x from the centre."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from gpu_kernels.cpu import HOST
from segmentation.frame import Frame, Lens
from segmentation.person.networks import Inference, Networks
from segmentation.segmenter import Segmenter
from segmentation.tuning import Tuning

SIZE = 320, 180
SKIN, SHIRT, HAIR = (214, 160, 128), (190, 50, 60), (80, 35, 20)


@dataclass(frozen=True)
class Layer:
    alpha: np.ndarray
    color: object
    depth_m: object  # 0 gives a hole
    speaker: bool = True


class ReddishIsHuman:
    """Stands in for the person network, blur and all. It misses whatever is not reddish."""

    def __init__(self, input_shape=(72, 128)):
        self.input_shape = input_shape

    def __call__(self, rgb):
        reddish = (rgb[..., 0] > 1.08 * rgb[..., 1] + 0.01).astype(np.float32)
        return [cv2.GaussianBlur(reddish, (0, 0), self.input_shape[0] / 60)[..., None]]


class ReddishMatting:
    """And this for the matting network. It keeps the shapes that it is asked about."""

    device = "CPU"

    def __init__(self):
        self.asked = []

    def infer(self, rgb, state):
        self.asked.append(rgb.shape[:2])
        alpha = ReddishIsHuman((len(rgb) / 4, 0))(rgb)[0][..., 0]
        return Inference(alpha, np.array([0 * alpha, alpha]), [])


class NoFaces:
    input_shape = 8, 8

    def __call__(self, rgb):
        return [np.zeros((896, 16), np.float32), np.full((896, 1), -9, np.float32)]


NETWORKS = Networks(ReddishIsHuman(), NoFaces(), ReddishIsHuman())
BEST = replace(NETWORKS, matting=ReddishMatting())


class Studio:
    """A camera on a tripod in a blue-green room. `shoot` films a frame and segments it."""

    def __init__(self, size=SIZE, fps=30, wall_m=2.2, networks=NETWORKS, backend=HOST, **tuning):
        self.size, self.fps, self.wall_m = size, fps, wall_m
        self.segmenter, self.tuning = Segmenter(backend), Tuning(**tuning)
        self.segmenter.networks = networks
        self.wallpaper = _wallpaper(size, 0)
        self.light, self.has_depth, self.count = 1.0, True, 0
        self._backend, self._random = backend, np.random.default_rng(1)
        rows, columns = np.indices(size[::-1], np.float32)
        self.x, self.y = (columns + 0.5 - size[0] / 2) / size[1], (rows + 0.5) / size[1]

    def disc(self, x, y, radius, softness=0.0):
        return self._inside(radius - np.hypot(self.x - x, self.y - y), softness)

    def box(self, left, top, right, bottom):
        sides = self.x - left, right - self.x, self.y - top, bottom - self.y
        return self._inside(np.minimum.reduce(sides))

    def person(self, x=0.0, depth_m=0.9, speaker=True, halo=0.0):
        """Life-sized. `halo` is the width of half-transparent hair around the head."""
        metre = 1.28 / depth_m
        head_y, radius = 0.38, 0.085 * metre
        shoulders = head_y + 1.15 * radius
        trunk = np.maximum.reduce([
            self.box(x - 0.2 * metre, shoulders + 0.05 * metre, x + 0.2 * metre, 2),
            self.box(x - 0.15 * metre, shoulders, x + 0.15 * metre, 2),
            self.box(x - 0.04 * metre, head_y, x + 0.04 * metre, 2),
        ])  # fmt: skip
        weave = 1 + 0.12 * np.sin(60 * (self.x - x)) * np.sin(50 * self.y)
        return [
            Layer(trunk, weave[..., None] * SHIRT, depth_m + 0.03, speaker),
            Layer(self.disc(x, head_y, radius + halo / 2, halo), HAIR, depth_m + 0.02, speaker),
            Layer(self.disc(x, head_y + 0.2 * radius, 0.6 * radius), SKIN, depth_m, speaker),
        ]

    def film(self, layers):
        color, depth = self.wallpaper.copy(), np.full(self.x.shape, self.wall_m, np.float32)
        self.truth, self.premultiplied = np.zeros_like(depth), np.zeros_like(color)
        for layer in layers:
            alpha, paint = layer.alpha[..., None], np.float32(layer.color)
            color += alpha * (paint - color)
            self.premultiplied += alpha * (paint * layer.speaker - self.premultiplied)
            self.truth += layer.alpha * (layer.speaker - self.truth)
            fat = cv2.dilate(np.uint8(layer.alpha > 0.5), np.ones((3, 3), np.uint8))
            depth = np.where(fat, np.float32(layer.depth_m), depth)
        color = color * np.float32(self.light) + self._noise(color.shape, 1.5)
        depth = (1000 * (depth + depth**2 * self._noise(depth.shape, 0.002))).astype(np.uint16)
        self.count += 1
        time_s, color = self.count / self.fps, (color + 0.5).clip(0, 255).astype(np.uint8)
        return Frame(color, time_s, Lens.usual(*self.size), depth * self.has_depth)

    def shoot(self, layers, frames=1):
        for _ in range(frames):
            self.segment(self.film(layers))
        return self.alpha

    def segment(self, frame):
        self.frame, self.matte = frame, self.segmenter.segment(frame, self.tuning)
        alpha = self._backend.download(self.matte.alpha)[0]
        self.alpha = alpha[: self.size[1], : self.size[0]] / np.float32(255)

    def scan(self, layers=()):
        self.segmenter.use_scan([self.film(layers) for _ in range(4)])

    def tune(self, **changes):
        self.tuning = replace(self.tuning, **changes)

    def redecorate(self):
        self.wallpaper = _wallpaper(self.size, 1)

    def shown(self, layers):
        """The mean alpha over the inside of these layers."""
        inside = np.uint8(np.maximum.reduce([layer.alpha for layer in layers]) > 0.99)
        return float(self.alpha[cv2.erode(inside, np.ones((3, 3), np.uint8)) > 0].mean())

    @property
    def error(self):
        """Per cent of the picture."""
        return 100 * float(np.abs(self.alpha - self.truth).mean())

    @property
    def leak(self):
        """Per cent of the picture that shows the room, away from the outline."""
        away = cv2.distanceTransform(np.uint8(self.truth < 0.1), cv2.DIST_L2, 3)
        return 100 * float((self.alpha * (away > 0.03 * self.size[1])).mean())

    def _inside(self, distance, softness=0.0):
        return (distance / max(softness, 1 / self.size[1]) + 0.5).clip(0, 1)

    def _noise(self, shape, sigma):
        return sigma * self._random.standard_normal(shape, np.float32)


@cache
def _wallpaper(size, seed):
    random = np.random.default_rng(seed)
    patches = random.uniform(90, 220, (12, 20, 1)) * random.uniform(
        (0.5, 0.9, 0.8), (0.7, 1, 1.1), (12, 20, 3)
    )
    return cv2.GaussianBlur(
        cv2.resize(np.float32(patches), size, interpolation=cv2.INTER_NEAREST), (0, 0), 0.7
    )
