"""Corrects the outline by whole cells. Near it, a perceptron weighs the prior, depth and colour."""

from math import exp

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.colors import explain, room_model, speaker_model, squash
from gpu_kernels.cpu import sequential
from gpu_kernels.fields import GAIN, ROOM, SPEAKER, TRUST
from gpu_kernels.maths import clamp, mix, ramp, real
from gpu_kernels.plate import sight
from segmentation.background.model import Background
from segmentation.depth.surfaces import tolerance
from segmentation.matting.color_models import ColorModels, gaussian_at
from segmentation.matting.perceptrons import Layers, forward
from segmentation.morphology import blur, opened
from segmentation.observation import Observation
from segmentation.tracking.people import People

BAND_SIGMA = 2.0  # in cells: how far off the prior may be
LOCAL_CELLS = 11  # the window of the speaker's and the room's local depth
MEMORY_S = 0.06  # of a still cell
MOVING_FROM = 11.0  # times the noise, over Y, U and V
# The features that are also averaged over a cell's neighbours, and the others.
POOLED, OWN = 4, 18
FEATURES, APART = OWN + 3 * POOLED, 6
HALF_SEEN = 0.1  # the network's probability
HAND_OVER = 0.1  # from the prior to colour, so that it does not flicker


class Coarse:
    def __init__(self, shape: tuple[int, int], background: Background) -> None:
        self._background, self.colors = background, ColorModels(shape)
        self.alpha, self.wisps = np.zeros((2, *shape), np.float32)
        self._color = np.full((3, *shape), -1e3, np.float32)  # of the last frame

    def update(
        self,
        seen: Observation,
        prior: Array,
        edits: Array,
        people: People,
        layers: Layers,
        least_apart: float,
    ) -> None:
        """The prior stands where F and B are less far apart than `least_apart`, 0-1.

        `edits` is what tracking has added to the network's answer, or taken from it.
        """
        self.band, self.features = self._describe(seen, prior, edits, people)
        outputs = forward(layers, self.features)[-1]  # what to add to alpha, and how wispy it is
        if least_apart > 0:
            outputs *= np.clip((self.features[APART] - least_apart) / HAND_OVER + 1, 0, 1)
        alpha, self.wisps = (prior > 0.5).astype(np.float32), np.zeros_like(prior)
        memory, noise = (
            exp(-seen.grid.elapsed_s / MEMORY_S) * bool(self.alpha.any()),
            self._background.noise,
        )
        frames = seen.grid.color, self._color, self.alpha
        _apply(self.band, outputs, prior, *frames, noise, memory, alpha, self.wisps)
        # What colour adds must be solid or half seen by the network. Otherwise a line in the room
        # that has the speaker's colour would be a crumb.
        self.alpha = np.minimum(alpha, np.maximum(prior / HALF_SEEN, opened(alpha, 1)))
        self._color[:] = seen.grid.color

    def _describe(
        self, seen: Observation, prior: Array, edits: Array, people: People
    ) -> tuple[Array, Array]:
        """The cells near the outline, as rows of y and x, and a column of features for each."""
        grid, room, model = seen.grid, seen.room, self._background.model
        mask = (prior > 0.5).astype(np.float32)
        inside, close = blur(mask, BAND_SIGMA), blur(mask, 0.7)
        band = _list_band(inside)
        self.colors.update(grid, band, close, inside, self._background, room.alike)
        features = np.zeros((FEATURES, len(band)), np.float32)
        pooled = np.zeros((*grid.shape, POOLED), np.float32)
        pooled[..., 0] = prior
        colors = grid.color, self.colors.fields, model.color, model.seen, self._background.noise
        given = inside, edits, blur(people.others, 1.5)
        _describe_colors(band, *colors, *given, pooled, features)
        if seen.surfaces:
            smooth = seen.surfaces.smooth
            sides = (
                _local_mean(grid.inverse_depth, smooth & side)
                for side in (inside > 0.7, inside < 0.1)
            )
            trunk = 1 / people.depth_m if people.depth_m else 10.0
            depths = *sides, smooth, seen.surfaces.shadow, model.inverse_depth
            _describe_depth(band, grid.inverse_depth, *depths, trunk, pooled, features)
        _add_neighbourhood(band, grid.color, self._background.noise, pooled, features)
        return band, features


def _local_mean(plane: Array, cells: Array) -> Array:
    """0 where none of `cells` is near."""
    weights, window = cells.astype(np.float32), (LOCAL_CELLS, LOCAL_CELLS)
    mean: Array = cv2.blur(plane * weights, window) / (cv2.blur(weights, window) + 1e-5)
    return mean


@sequential
def _list_band(inside: Array) -> Array:
    band, count = np.empty((inside.size, 2), np.uint16), 0
    for y in range(inside.shape[0]):
        for x in range(inside.shape[1]):
            if 0.005 < inside[y, x] < 0.995:
                band[count, 0], band[count, 1] = y, x
                count += 1
    return band[:count]


@sequential
def _describe_colors(
    band: Array,
    color: Array,
    models: Array,
    learned: Array,
    seen: Array,
    noise: float,
    inside: Array,
    edits: Array,
    others: Array,
    pooled: Array,
    features: Array,
) -> None:
    for n in range(len(band)):
        y, x = band[n, 0], band[n, 1]
        trust = sight(seen[y, x]) * models[y, x, TRUST]
        local, gain = gaussian_at(models, y, x, ROOM), models[y, x, GAIN]
        room = room_model(local, _cell(learned, y, x), gain, trust, noise)
        speaker = speaker_model(gaussian_at(models, y, x, SPEAKER), noise)
        share, apart, from_mix, from_speaker, from_room = explain(_cell(color, y, x), speaker, room)
        features[0, n], features[1, n] = pooled[y, x, 0], inside[y, x]
        features[2, n], features[3, n] = edits[y, x], others[y, x]
        above, below = max(y - 1, 0), min(y + 1, len(inside) - 1)
        features[4, n] = 2.0 * (inside[below, x] - inside[above, x])  # hair is on top
        features[5, n], features[APART, n] = 2.0 * share - 1.0, apart
        features[7, n], features[8, n] = from_mix, from_speaker
        features[9, n], features[10, n], features[11, n] = (
            from_room,
            trust,
            seen[y, x],
        )
        pooled[y, x, 1] = 2.0 * (from_room - from_speaker)


@sequential
def _describe_depth(
    band: Array,
    inverse_depth: Array,
    speaker: Array,
    room: Array,
    smooth: Array,
    shadow: Array,
    learned: Array,
    trunk: float,
    pooled: Array,
    features: Array,
) -> None:
    for n in range(len(band)):
        y, x = band[n, 0], band[n, 1]
        near, own = inverse_depth[y, x], speaker[y, x]
        own = min(own, 1.15 * trunk) if own > 0.05 else trunk  # the trunk is not behind a hand
        step = 3.0 * tolerance(own)
        if near > 0.0:
            features[12, n] = squash((own - near) / step)
            features[13, n] = squash((near - room[y, x]) / step) if room[y, x] > 0.05 else 0.0
            features[14, n] = squash((near - learned[y, x]) / step) if learned[y, x] > 0.0 else 0.0
            middle = 0.5 * (own + min(max(room[y, x], own - 4.0 * step), own - 0.7 * step))
            pooled[y, x, 2] = clamp((near - middle) / (own - middle), -1.0, 1.0)
        features[15, n], features[16, n], features[17, n] = smooth[y, x], shadow[y, x], 1.0
        pooled[y, x, 3] = real(near == 0.0)


@sequential
def _add_neighbourhood(
    band: Array, color: Array, noise: float, pooled: Array, features: Array
) -> None:
    """Add the cell's own values, its neighbours' mean, and that of those further off but alike."""
    rows, columns = color.shape[1:]
    reach = 25.0 * noise * noise + 25.0
    for n in range(len(band)):
        y, x = int(band[n, 0]), int(band[n, 1])
        close, alike, total = (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0), 0.1
        for down, right in ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)):
            row, column = max(min(y + down, rows - 1), 0), max(min(x + right, columns - 1), 0)
            close = _plus(close, pooled, row, column, 0.125)
            far = 2 if down * right else 3
            row = max(min(y + far * down, rows - 1), 0)
            column = max(min(x + far * right, columns - 1), 0)
            apart = abs(color[0, y, x] - color[0, row, column])
            apart += 2.0 * abs(color[1, y, x] - color[1, row, column])
            apart += 2.0 * abs(color[2, y, x] - color[2, row, column])
            weight = reach / (reach + apart * apart)
            alike, total = _plus(alike, pooled, row, column, weight), total + weight
        for k in range(POOLED):
            features[OWN + k, n], features[OWN + POOLED + k, n] = pooled[y, x, k], close[k]
            features[OWN + 2 * POOLED + k, n] = (alike[k] + 0.1 * pooled[y, x, k]) / total
        features[OWN, n] = 0.125 * total  # the prior itself is there already


def _plus(
    sums: tuple[float, ...], planes: Array, y: int, x: int, weight: float
) -> tuple[float, float, float, float]:
    a, b = sums[0] + weight * planes[y, x, 0], sums[1] + weight * planes[y, x, 1]
    return a, b, sums[2] + weight * planes[y, x, 2], sums[3] + weight * planes[y, x, 3]


def _cell(planes: Array, y: int, x: int) -> tuple[float, float, float]:
    return planes[0, y, x], planes[1, y, x], planes[2, y, x]


@sequential
def _apply(
    band: Array,
    outputs: Array,
    prior: Array,
    color: Array,
    last_color: Array,
    last_alpha: Array,
    noise: float,
    memory: float,
    alpha: Array,
    wisps: Array,
) -> None:
    """Where the colour stays, so does the outline."""
    for n in range(len(band)):
        y, x, change = band[n, 0], band[n, 1], 0.0
        for channel in range(3):
            change += abs(color[channel, y, x] - last_color[channel, y, x])
        still = ramp(change / noise, MOVING_FROM, 0.0)
        now = clamp(prior[y, x] + outputs[0, n], 0.0, 1.0)
        alpha[y, x] = mix(now, last_alpha[y, x], memory * still)
        wisps[y, x] = clamp(outputs[1, n], 0.0, 1.0)
