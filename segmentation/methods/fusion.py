"""The default method: depth first, then colour where colour is sure (Boucher et al., 2015).

The paper was handed the speaker's mask by its camera. Here depth, the person network and the
learned room find it together, and any of them may be missing.
"""

from math import inf

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.agreement import agree
from segmentation.cues.backrest import find_backrest
from segmentation.cues.crowd import Crowd
from segmentation.cues.desk import find_desk
from segmentation.cues.evidence import Hints, bonds, weigh
from segmentation.cues.motion import Motion
from segmentation.cues.person import PersonCue
from segmentation.cues.relief import Relief, read_relief
from segmentation.cues.room import Comparison
from segmentation.cues.skin import find_skin
from segmentation.frame import Frame
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.morphology import grow
from segmentation.networks import Network
from segmentation.outline.correction import Finding
from segmentation.people.lock import Cast, SpeakerLock
from segmentation.people.parts import parts_of
from segmentation.people.sightings import Signs
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

NO_CUE = "Nobody can be found without depth, the person network or a scan of the empty room."
AUTO_REACH_M = 0.4
AUTO_REACH_NOISE = 0.04  # metres more, at one metre; stereo noise grows with the square
CAUTION_ALONE = 1.6  # without the network, a thing must stand out this much further
FIRST_MOVE_S = 0.6  # what a new speaker holds is believed for this long before it must have moved
CALM_S = 0.2  # a speaker alone is looked for this often; the outline is followed in every frame
SILHOUETTE_SAYS, NO_SILHOUETTE_SAYS = 0.75, 0.4  # in place of the network
UNSEEN_SHARE = 0.5  # also of one that sees less than this of the speaker
UNMEASURED_CELLS = 4  # how far the silhouette runs on into holes


class Fusion:
    def __init__(self, bench: Workbench) -> None:
        self._bench, shape = bench, bench.intake.grid_shape
        self._person = PersonCue(bench.intake)
        self._motion = Motion(shape)
        self._crowd = Crowd(shape)
        self._lock = SpeakerLock(bench.intake)
        self._speaker = np.zeros(shape, np.uint8)
        self._backrest = np.zeros(shape, np.uint8)
        self._alone_s = inf  # the last time that nobody was shown
        self._calm_until_s = -inf

    def segment(self, frame: Frame, grid: Grid, tuning: Tuning) -> Matte:
        bench, lap = self._bench, self._bench.stopwatch.lap

        # 1. Hear each cue.
        room, cues = bench.compare_room(grid), bench.cues(grid, tuning)
        self._motion.update(grid, self._speaker, bench.room.noise, bench.elapsed_s)
        if not cues:
            return bench.nobody(grid, NO_CUE)
        has_depth, networks = Cue.DEPTH in cues, bench.networks if Cue.NETWORK in cues else None
        relief = read_relief(grid, 1.0 if networks else CAUTION_ALONE)
        lap("cues")
        asked = networks and self._person.update(networks.person, grid, has_depth, self._speaker)
        person = self._person.probability if networks else None
        arrived = room.nearer if has_depth else room.unlike
        signs = Signs(person, relief.clear, arrived, self._motion.changed, self._speaker)
        lap("network")

        # 2. Find the people, and lock on to the speaker. One network a frame keeps each quick.
        is_calm = networks and has_depth and not bench.clicked
        if not is_calm or grid.time_s > self._calm_until_s + (bench.elapsed_s if asked else 0):
            face = networks.face if networks and not asked else None
            self._find_people(grid, signs, relief, room, face)
        cast = self._cast
        lap("people")

        # 3. Weigh the cues in each cell, let surfaces agree, and keep what joins the speaker.
        trunk, limit = _reach(cast, tuning)
        self._crowd.update(grid, cast, relief, room, self._speaker, limit, bench.elapsed_s)
        hints = self._hints(grid, person, relief)
        evidence = weigh(grid, relief, room, hints, trunk, limit)
        costs = bonds(grid, relief, bench.room.noise)
        mask = parts_of(cast, agree(evidence, costs[:2], 2) > 0, hints, relief, room)
        lap("find")

        # 4. Mark the uncertainty zone, let colour decide in it beyond the margin, and steady it.
        found = Finding(mask, evidence, costs[2:], hints.hair, relief.smooth)
        self._speaker = bench.cut_out(grid, found, room, tuning)

        # 5. Learn the room where there surely is nobody.
        people = self._speaker | hints.bystanders | cast.suspects
        if person is not None:
            in_reach = (relief.filled >= limit) & (relief.lying < 0.5) & (hints.furniture == 0)
            people |= (person > 0.5) & in_reach
            if not has_depth:
                dubious = self._speaker & (person < 0.1) & (hints.changed < 0.1)
                bench.room.doubt(dubious, bench.elapsed_s)
        bench.learn_room(grid, people)
        return bench.matte(grid, self._speaker, cast.heads, cues)

    def _find_people(
        self,
        grid: Grid,
        signs: Signs,
        relief: Relief,
        room: Comparison,
        face: Network | None,
    ) -> None:
        standing, before = relief.clear > 0.5, self._speaker.view(bool)
        if signs.person is None:
            cells = (standing & ((room.level < 0.5) | before)) | (signs.arrived > 0.5)
        else:
            # An old answer leaves a ghost on the wall, where someone has moved on.
            seen = (signs.person > 0.5) & (standing | (self._person.freshness > 0.5))
            # With nobody in sight, whatever stands clear gets the chance to move.
            tried = room.level < 0.5 if self._alone_s < grid.time_s and not before.any() else before
            cells = seen | (standing & tried) | (room.nearer > 0.5)
        cells = (cells & relief.unbroken).view(np.uint8)
        cast = self._lock.update(grid, cells, signs, face, self._bench.click())
        backrest = find_backrest(grid, relief, self._motion.lively, cast, self._backrest)
        if not cast.shown or self._alone_s > grid.time_s:
            self._alone_s = grid.time_s
        is_calm = grid.time_s - self._alone_s > CALM_S / 2 and not (
            cast.bystanders.any() or backrest.any()
        )
        seen_share = 1.0 if signs.person is None else cv2.mean(signs.person, cast.body)[0]
        self._unseen = cast.depth_m > 0 and seen_share < UNSEEN_SHARE
        self._cast, self._backrest = cast, backrest
        self._furniture = backrest | (find_desk(grid, relief, cast.depth_m) > self._motion.lively)
        self._calm_until_s = grid.time_s + CALM_S if is_calm else -inf

    def _hints(self, grid: Grid, person: Array | None, relief: Relief) -> Hints:
        cast, motion, fresh = self._cast, self._motion, self._person.freshness
        if person is None or self._unseen:
            body = grow(cast.body, 1) | (grow(cast.body, UNMEASURED_CELLS) & (grid.nearness == 0))
            person = np.array([NO_SILHOUETTE_SAYS, SILHOUETTE_SAYS], np.float32)[body]
            fresh = np.ones_like(person)
        is_new = grid.time_s - self._alone_s < FIRST_MOVE_S
        may_be_held = cast.at_hand if is_new else grow(motion.lively, 6)
        return Hints(
            person,
            fresh,
            may_be_held,
            relief.slender(grid.focal / (cast.depth_m or 1)),
            motion.changed,
            *find_skin(grid, relief, cast.hair),
            self._furniture,
            self._crowd.bystanders,
            self._crowd.nearby,
            self._speaker,
        )


def _reach(cast: Cast, tuning: Tuning) -> tuple[float, float]:
    """The nearness of the speaker, and that at which the room begins; 0 if it is not known."""
    depth_m = cast.depth_m
    reach_m = tuning.reach_m or AUTO_REACH_M + AUTO_REACH_NOISE * depth_m**2
    return (1 / depth_m, 1 / (depth_m + reach_m)) if depth_m else (0.0, 0.0)
