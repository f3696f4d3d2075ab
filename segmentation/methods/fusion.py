"""The default method: depth first, then colour where colour is sure (Boucher et al., 2015).

The paper was handed the speaker's mask by its camera. Here depth, the person network and the
learned room find it together, and any of them may be missing.
"""

from math import inf

import numpy as np

from gpu_kernels.backend import Array
from segmentation.agreement import agree
from segmentation.cues.backrest import find_backrest
from segmentation.cues.evidence import Hints, bonds, weigh
from segmentation.cues.motion import Motion
from segmentation.cues.person import PersonCue
from segmentation.cues.relief import Relief, read_relief
from segmentation.cues.room import Comparison
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.morphology import grow, shrink
from segmentation.people.heads import hair_around
from segmentation.people.lock import Cast, SpeakerLock
from segmentation.regions import Regions
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

NO_CUE = "Nobody can be found without depth, the person network or a scan of the empty room."
AUTO_REACH_M = 0.4
AUTO_REACH_NOISE = 0.04  # metres more, at one metre; stereo noise grows with the square
ARM_M = 0.8  # an arm may enter the picture by itself, this far to the side
BYSTANDER_RIM_CELLS = 5
FIRST_MOVE_S = 0.6  # what a new speaker holds is believed for this long before it must have moved
SILHOUETTE_SAYS = 0.75  # in place of the network


class Fusion:
    def __init__(self, bench: Workbench) -> None:
        self._bench, shape = bench, bench.intake.grid_shape
        self._person = PersonCue(bench.intake)
        self._motion = Motion(shape)
        self._lock = SpeakerLock(bench.intake)
        self._speaker = np.zeros(shape, np.uint8)
        self._alone_s = inf  # the last time that nobody was shown

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench, lap = self._bench, self._bench.stopwatch.lap

        # 1. Hear each cue.
        room, relief = bench.compare_room(grid), read_relief(grid)
        self._motion.update(grid, self._speaker, bench.room.noise, bench.elapsed_s)
        cues = bench.cues(grid, tuning)
        if not cues:
            return bench.nobody(grid, NO_CUE)
        lap("cues")
        networks = bench.networks if Cue.NETWORK in cues else None
        face = networks and networks.face
        if networks and self._person.update(
            networks.person, grid, Cue.DEPTH in cues, self._speaker
        ):
            face = None  # one network a frame keeps the slowest frame quick
        person = self._person.probability if networks else None
        lap("network")

        # 2. Find the people, and lock on to the speaker.
        arrived = room.nearer if Cue.DEPTH in cues else room.unlike
        candidates = self._candidates(
            person, relief, room, arrived if Cue.DEPTH in cues or not networks else None
        )
        cast = self._lock.update(
            grid, candidates, (person, relief.clear, arrived), face, bench.click()
        )
        lap("people")

        # 3. Weigh the cues in each cell, let surfaces agree, and keep what is joined to the speaker.
        limit = _reach(cast, tuning)
        hints = self._hints(grid, person, relief, room, cast, limit)
        evidence, costs = (
            weigh(grid, relief, room, hints, limit),
            bonds(grid, relief, bench.room.noise),
        )
        found = (agree(evidence, costs[0], costs[1], 2) > 0).view(np.uint8)
        found = self._joined(found, cast, np.maximum(hints.person, arrived), relief)
        lap("find")

        # 4. Mark the uncertainty zone, let colour decide in it beyond the margin, and steady it.
        self._speaker = bench.cut_out(grid, found, evidence, costs[2:], room, hints.hair, tuning)

        # 5. Learn the room where there surely is nobody.
        unsure = cast.bystanders
        if person is not None:
            in_reach = relief.filled >= (limit if cast.shown else 0)
            unsure = unsure | (
                (person > 0.5) & in_reach & (hints.backrest == 0) & (relief.lying < 0.5)
            )
            if Cue.DEPTH not in cues:
                bench.room.doubt(
                    self._speaker & (person < 0.1) & (hints.changed < 0.1), bench.elapsed_s
                )
        bench.learn_room(grid, self._speaker | unsure)
        return bench.matte(grid, self._speaker, cast.heads, cues)

    def _candidates(
        self, person: Array | None, relief: Relief, room: Comparison, arrived: Array | None
    ) -> Array:
        """The cells that silhouettes are made of."""
        if person is None:
            candidates = (relief.clear > 0.5) & ((room.level < 0.5) | (self._speaker > 0))
        else:
            candidates = (person > 0.5) | ((relief.clear > 0.5) & (self._speaker > 0))
        if arrived is not None:
            candidates |= arrived > 0.5
        return (candidates & relief.unbroken).view(np.uint8)

    def _hints(
        self,
        grid: Grid,
        person: Array | None,
        relief: Relief,
        room: Comparison,
        cast: Cast,
        limit: float,
    ) -> Hints:
        motion, fresh = self._motion, self._person.freshness
        if not cast.shown or self._alone_s > grid.time_s:
            self._alone_s = grid.time_s
        if person is None:
            person = 0.4 + (SILHOUETTE_SAYS - 0.4) * grow(cast.body, 1).astype(np.float32)
            fresh = np.ones_like(person)
        is_new = grid.time_s - self._alone_s < FIRST_MOVE_S
        may_be_held = np.ones_like(person) if is_new else grow(motion.lively, 6)
        hair = hair_around(cast.spots, grid.shape)
        backrest = find_backrest(grid, relief, motion.lively, cast.body, cast.spots)
        # A bystander's hair and shadow are holes in depth, and they go with the bystander.
        beyond = grid.nearness < limit
        passing = (
            beyond
            & (room.nearer * relief.smooth * room.unlike > 0.9)
            & ~grow(self._speaker, 1).view(bool)
        )
        bystanders = cast.bystanders | shrink(passing.view(np.uint8), 1)
        bystanders = grow(bystanders, BYSTANDER_RIM_CELLS) & beyond & ~grow(cast.body, 1)
        bystanders |= cast.bystanders
        return Hints(
            person, fresh, may_be_held, motion.changed, hair, backrest, bystanders, self._speaker
        )

    def _joined(self, found: Array, cast: Cast, human: Array, relief: Relief) -> Array:
        parts = Regions.of(found)
        keep = parts.touch(cast.body)
        if not keep[1:].all():
            _, top, _, rows, _ = parts.boxes.T
            rising = top + rows >= len(found) - 1
            rising &= parts.mean(np.maximum(human, self._speaker * relief.clear)) > 0.5
            for person in cast.shown:
                keep |= rising & (abs(parts.centres[:, 0] - person.x) < ARM_M * person.cells_per_m)
        return parts.cells(keep)


def _reach(cast: Cast, tuning: Tuning) -> float:
    """The nearness at which the room begins; 0 if the speaker's distance is not known."""
    depth_m = max((person.depth_m for person in cast.shown), default=0.0)
    reach_m = tuning.reach_m or AUTO_REACH_M + AUTO_REACH_NOISE * depth_m**2
    return depth_m and 1 / (depth_m + reach_m)
