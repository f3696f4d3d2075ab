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

# The selfie network's mean period. Depth follows the outline, and then it is needed less.
SELFIE_PERIOD_S, SELFIE_WITH_DEPTH_S = 0.1, 0.2
SAVED_LOOKS = 3.0  # looks that a still speaker did not need may be spent on a gesture
BORROWED_LOOKS = 4.0  # and these may be borrowed, for someone who is coming in
OLDEST_PERIODS, LATE_S = 2.0, 0.5
MATTING_FLOW_SIZE, SELFIE_FLOW_SIZE = (88, 72), (48, 40)
# A cell is stale as far as flow fails to explain its change since the keyframe, in levels.
STALE_FROM, STALE_TO = 5.0, 25.0
DUE_SHARE = 0.03  # of the outline is stale: time to look again
LOST_SHARE = 0.5  # of the people is stale: the answer is about another picture
PATCH_FROM, PATCH_REACH_CELLS, LEAST_PATCH_CELLS = 0.5, 8, 20
SELFIE_ASPECT = 1.2
SAME_FRAMING = 0.6  # two windows' intersection over their union
SELFIE_MEMORY = 0.5  # it remembers nothing, so its answers are averaged where they still hold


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
    earlier: Belief | None  # to average the answer with
    shape: tuple[int, int]  # of the grid

    @cached_property
    def probability(self) -> Array:
        probability = crop.on_grid(self.answer.result().alpha, self.window, self.shape)
        if self.earlier:
            kept = SELFIE_MEMORY * (1 - dilate(self.earlier.stale, 1))
            probability += kept * (self.earlier.probability - probability)
        return probability


class Keyframes:
    def __init__(self, intake: Intake) -> None:
        self._intake, self._search = intake, new_search()
        self._key: Keyframe | None = None
        self._asked: Keyframe | None = None  # until its answer has come
        self._saved_looks, self._mirrored = SAVED_LOOKS, False

    def update(
        self, networks: Networks, grid: Grid, shown: Array, arrived: Array, has_depth: bool
    ) -> Belief:
        """A look takes in those `shown` and what has `arrived`, or with nobody shown, all."""
        period_s = SELFIE_WITH_DEPTH_S if has_depth else SELFIE_PERIOD_S
        period_s = networks.matting.period_s if networks.matting else period_s
        self._saved_looks = min(self._saved_looks + grid.elapsed_s / period_s, SAVED_LOOKS)
        self._collect(grid)
        interest, is_entering = shown | arrived, area(shown) == 0 < area(arrived)
        belief = self._carry(grid) if period_s > grid.elapsed_s / 2 or self._asked else None
        if not self._asked and self._is_due(grid, belief, interest, period_s, is_entering):
            self._asked = self._ask(networks, grid, interest * (not is_entering), belief)
            self._saved_looks = max(self._saved_looks - 1, -BORROWED_LOOKS)
            if self._collect(grid):
                belief = self._carry(grid)
                found = (belief.probability > 0.5).view(np.uint8)
                if not interest.any() and crop.is_small(found):
                    self._asked = self._ask(networks, grid, found, None)  # a closer look
                    belief = self._carry(grid) if self._collect(grid) else belief
        if self._asked and (not self._key or grid.time_s - self._key.time_s > LATE_S):
            # No frame waits for the matting network. While it is late, the other stands in.
            self._key = self._ask(Networks(networks.selfie, networks.face), grid, interest, None)
            belief = None
        belief = belief or self._carry(grid)
        is_carried = self._key and self._key.time_s != grid.time_s
        if is_carried and (networks.matting or not has_depth):
            return self._patched(networks, grid, belief, shown)
        return belief

    def _patched(self, networks: Networks, grid: Grid, belief: Belief, shown: Array) -> Belief:
        """Flow loses a fast hand. There the selfie network stands in, which can be waited for."""
        lost = opened((belief.stale > PATCH_FROM).view(np.uint8), 1) & dilate(
            shown, PATCH_REACH_CELLS
        )
        if area(lost) < LEAST_PATCH_CELLS:
            return belief
        window = crop.choose_window(shown | lost, None, SELFIE_ASPECT)
        alpha = crop.look(networks.selfie, self._intake, grid, window, mirrored=False)
        share = blur(dilate(lost, 2), 1.0)
        fresh = crop.on_grid(alpha, window, grid.shape)
        return belief._replace(
            probability=belief.probability + share * (fresh - belief.probability)
        )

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
        outside = area(interest) - area(interest[self._key.window.cells])
        return outside > 0 or cv2.mean(belief.stale, outline)[0] > DUE_SHARE

    def _ask(self, networks: Networks, grid: Grid, interest: Array, now: Belief | None) -> Keyframe:
        intake, key = self._intake, self._key
        shape = crop.matting_shape(grid.shape) if networks.matting else (1, 1)
        window = crop.choose_window(interest, key.window if key else None, shape[1] / shape[0])
        gain, answer = crop.gain_for(grid, window), Future[Answer]()
        if networks.matting:
            # What it remembers of an empty room makes it slow to see who comes in.
            is_news = key and now and key.probability.max() < 0.5 < now.stale.max()
            state = key.answer.result().state if key else None
            restart = not (state and key and _alike(key.window, window)) or bool(is_news)
            rgb = intake.crop(window, shape, gain)
            answer = networks.matting.ask(intake.backend, rgb, state, restart)
            flow, now = Flow(grid, window, MATTING_FLOW_SIZE), None
        else:
            self._mirrored = not self._mirrored
            alpha = crop.look(networks.portrait or networks.selfie, intake, grid, window, self._mirrored)
            answer.set_result(Answer(alpha))
            flow = Flow(grid, window, SELFIE_FLOW_SIZE)
        return Keyframe(answer, window, gain, flow, grid.time_s, now if key else None, grid.shape)

    def _collect(self, grid: Grid) -> bool:
        if not (self._asked and self._asked.answer.done()):
            return False
        key, self._asked = self._asked, None
        if is_recent := grid.time_s - key.time_s < LATE_S:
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


def _alike(a: Window, b: Window) -> bool:
    shared = crop.overlap(a, b)
    return shared > SAME_FRAMING * (a.rows * a.columns + b.rows * b.columns - shared)
