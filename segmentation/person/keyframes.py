"""Asks the person network on keyframes alone, and carries its answer to every frame by flow."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.grid import Grid, Window
from segmentation.intake import Intake
from segmentation.morphology import blur, dilate, erode, opened
from segmentation.person import crop
from segmentation.person.flow import Flow, new_search, positions, warp
from segmentation.person.networks import Answer, Networks
from segmentation.regions import area

# The mean time between keyframes. Depth follows the outline, and then they are needed less.
LIGHT_PERIOD_S, DEPTH_SPARES = 0.12, 1.6
OLDEST_PERIODS = 2.0
# Looks that a still speaker did not need may be spent on a gesture, and more may be borrowed for
# someone who is coming in.
FIRST_LOOKS, SAVED_LOOKS, BORROWED_LOOKS = 2.0, 6.0, 4.0
LATE_S, USELESS_S = 0.2, 0.5  # of an answer
MATTING_FLOW_SIZE, LIGHT_FLOW_SIZE = (80, 64), (48, 40)
# A cell is stale as far as flow fails to explain its change since the keyframe, in levels.
STALE_FROM, STALE_TO = 5.0, 25.0
DUE_SHARE = 0.03  # of the outline is stale: time to look again
LOST_SHARE = 0.5  # of the people is stale: the answer is about another picture
PATCH_REACH_CELLS, LEAST_PATCH_CELLS = 14, 20
SAME_FRAMING = 0.6  # two windows' intersection over their union
LIGHT_MEMORY = 0.5  # MediaPipe's networks have none, so answers are averaged where they still hold


class Detail(NamedTuple):
    """How to read a keyframe's guided filter in this frame."""

    guide: Array
    window: Window
    gain: float
    source: Array  # where each cell was in the keyframe, as x and y
    probability: Array  # the same answer, on the grid


class Belief(NamedTuple):
    """Where there are people in this frame."""

    probability: Array
    stale: Array  # 0-1
    detail: Detail | None = None


@dataclass
class Keyframe:
    answer: Future[Answer]
    window: Window
    gain: float
    flow: Flow
    time_s: float
    shape: tuple[int, int]  # of the grid
    earlier: Belief | None = None  # to average the answer with

    @cached_property
    def probability(self) -> Array:
        probability = crop.on_grid(self.answer.result().alpha, self.window, self.shape)
        if self.earlier:
            kept = LIGHT_MEMORY * (1 - dilate(self.earlier.stale, 1))
            probability += kept * (self.earlier.probability - probability)
        return probability


class Keyframes:
    def __init__(self, intake: Intake) -> None:
        self._intake, self._search = intake, new_search()
        self._key: Keyframe | None = None
        self._asked: Keyframe | None = None  # until its answer has come
        self._saved_looks, self._mirrored = FIRST_LOOKS, False

    def update(
        self, networks: Networks, grid: Grid, shown: Array, arrived: Array, has_depth: bool
    ) -> Belief:
        """A look takes in those `shown` and what has `arrived`, or with nobody shown, all."""
        period_s = networks.matting.period_s if networks.matting else LIGHT_PERIOD_S
        period_s *= DEPTH_SPARES if has_depth else 1
        self._saved_looks = min(self._saved_looks + grid.elapsed_s / period_s, SAVED_LOOKS)
        interest, is_entering = shown | arrived, area(shown) == 0 < area(arrived)
        self._collect(grid)

        # A network that sees every frame needs no flow.
        belief = self._carry(grid) if self._asked or period_s > grid.elapsed_s / 2 else None
        if not self._asked and self._is_due(grid, belief, interest, period_s, is_entering):
            self._saved_looks = max(self._saved_looks - 1, -BORROWED_LOOKS)
            self._asked = self._ask(networks, grid, interest * (not is_entering), belief)
            if self._collect(grid):
                belief = self._closer(networks, grid) if area(interest) == 0 else None
        if self._is_late(grid):  # no frame waits for the matting network: the other stands in
            self._key = self._ask(
                Networks(networks.selfie, networks.face, networks.selfie), grid, shown, belief
            )
            belief = None
        belief = belief or self._carry(grid)
        if self._key and self._key.time_s != grid.time_s and (networks.matting or not has_depth):
            return self._patched(networks, grid, belief, shown, arrived)
        return belief

    def forget(self) -> None:
        self._key = self._asked = None

    def _is_due(
        self, grid: Grid, belief: Belief | None, interest: Array, period_s: float, is_entering: bool
    ) -> bool:
        if self._key is None or belief is None:
            return True
        if self._saved_looks < (1 - BORROWED_LOOKS if is_entering else 0.99):
            return False
        if grid.time_s - self._key.time_s > OLDEST_PERIODS * period_s - grid.elapsed_s / 2:
            return True
        people = (belief.probability > 0.5).view(np.uint8)
        outline = dilate(people | interest, 2) - erode(people, 1)
        is_outside = area(interest) > area(interest[self._key.window.cells])
        return is_outside or cv2.mean(belief.stale, outline)[0] > DUE_SHARE

    def _is_late(self, grid: Grid) -> bool:
        if self._asked is None or self._key is None:
            return self._asked is not None
        waited_s, age_s = grid.time_s - self._asked.time_s, grid.time_s - self._key.time_s
        return waited_s > LATE_S and age_s > LIGHT_PERIOD_S

    def _closer(self, networks: Networks, grid: Grid) -> Belief | None:
        """After a look at the whole frame, another at whoever it found."""
        belief = self._carry(grid)
        if not crop.is_small(found := (belief.probability > 0.5).view(np.uint8)):
            return belief
        whole, self._key = self._key, None  # so that the window closes in at once
        self._asked, self._key = self._ask(networks, grid, found, None), whole
        return None if self._collect(grid) else belief

    def _ask(self, networks: Networks, grid: Grid, interest: Array, now: Belief | None) -> Keyframe:
        intake, key = self._intake, self._key
        shape = crop.matting_shape(grid.shape) if networks.matting else (1, 1)
        window = crop.choose_window(interest, key.window if key else None, shape[1] / shape[0])
        gain = crop.gain_for(grid, window)
        if networks.matting:
            state = key.answer.result().state if key else None
            restart = not (key and state) or _misleads(key, window, now)
            rgb = intake.crop(window, shape, gain)
            answer = networks.matting.ask(intake.backend, rgb, state, restart)
            flow = Flow(grid, window, MATTING_FLOW_SIZE)
            return Keyframe(answer, window, gain, flow, grid.time_s, grid.shape)
        self._mirrored, answer = not self._mirrored, Future[Answer]()
        network = networks.portrait
        answer.set_result(Answer(crop.look(network, intake, grid, window, self._mirrored)))
        flow = Flow(grid, window, LIGHT_FLOW_SIZE)
        return Keyframe(answer, window, gain, flow, grid.time_s, grid.shape, now if key else None)

    def _collect(self, grid: Grid) -> bool:
        """Return whether there is a new keyframe."""
        if not (self._asked and self._asked.answer.done()):
            return False
        key, self._asked = self._asked, None
        if is_recent := grid.time_s - key.time_s < USELESS_S:
            self._key = key
        return is_recent

    def _carry(self, grid: Grid) -> Belief:
        key, nothing = self._key, np.zeros(grid.shape, np.float32)
        if key is None:
            return Belief(nothing, nothing)
        probability, source, stale = key.probability, positions(grid.shape), nothing
        if grid.time_s != key.time_s:
            source, change = key.flow.to_key(grid, self._search)
            probability = warp(probability, source)
            stale = np.clip((change - STALE_FROM) * (1 / (STALE_TO - STALE_FROM)), 0, 1)
            if cv2.mean(stale, (probability > 0.5).view(np.uint8))[0] > LOST_SHARE:
                self._key = None
                return Belief(nothing, nothing + 1)
        guide = key.answer.result().guide
        detail = None if guide is None else Detail(guide, key.window, key.gain, source, probability)
        return Belief(probability, stale, detail)

    def _patched(
        self, networks: Networks, grid: Grid, belief: Belief, shown: Array, arrived: Array
    ) -> Belief:
        """Flow loses a fast hand. Without depth, the quickest network stands in there."""
        lost = opened((belief.stale > 0.5).view(np.uint8), 1) & dilate(shown, PATCH_REACH_CELLS)
        if area(lost) < LEAST_PATCH_CELLS:
            return belief
        window = crop.choose_window(shown | lost, None, crop.SELFIE_ASPECT)
        alpha = crop.look(networks.selfie, self._intake, grid, window, mirrored=False)
        change = crop.on_grid(alpha, window, grid.shape) - belief.probability
        change[(change < 0) & (arrived > 0)] = 0  # it misses hands, and this is not the room
        return belief._replace(probability=belief.probability + blur(dilate(lost, 2), 1.0) * change)


def _misleads(key: Keyframe, window: Window, now: Belief | None) -> bool:
    """Memory belongs to one framing, and that of an empty room is slow to see who comes in."""
    shared = crop.overlap(key.window, window)
    either = key.window.rows * key.window.columns + window.rows * window.columns - shared
    is_news = now is not None and key.probability.max() < 0.5 < now.stale.max()
    return shared < SAME_FRAMING * either or bool(is_news)
