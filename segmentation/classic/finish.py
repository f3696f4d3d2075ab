"""From a method's mask on the grid to its matte."""

from dataclasses import replace

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.classic.guide import Guide
from segmentation.classic.lock import RegionLock, proof_by_scan
from segmentation.cues.evidence import bonds
from segmentation.cues.relief import read_relief
from segmentation.cues.room import Comparison
from segmentation.cues.skin import find_skin
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.morphology import grow, shrink
from segmentation.outline.correction import Finding
from segmentation.people.lock import Cast
from segmentation.regions import Regions
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

MISLED = "This method has lost track of the room, and is learning it again."
MISLED_SHARE = 0.04  # of the picture: a mask that takes in this much of the scanned room is wrong
REACH_M = 0.4  # behind the speaker, unless the user has set it
BYSTANDER_VETO = 20.0  # in log-odds: however like the speaker they are dressed
BYSTANDER_RIM_CELLS = 5  # their hair and their shadow have no depth


class Finish:
    """For methods that tell foreground from background, and know nothing of people."""

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._guide, self._lock = bench, Guide(bench), RegionLock(bench.intake)

    def matte(
        self,
        grid: Grid,
        found: Array,
        room: Comparison,
        cues: frozenset[Cue],
        tuning: Tuning,
        suspects: Array | None,
    ) -> Matte:
        """Show the speaker's part of `found`. `suspects` are not learned as room either."""
        bench, proof, person = self._bench, found, None  # without a scan, a sketch has vouched
        if Cue.SCAN in cues:
            proof = proof_by_scan(room, cues)
            person = self._guide.person(grid, cues, self._lock.shown)
        if Cue.DEPTH in cues:
            regions = found & read_relief(grid).unbroken
            cast = self._lock.update(grid, regions, proof, person, bench.click())
            others = _others(grid, found, room, cast, tuning)
            cast = replace(cast, body=joined(found & ~others, cast.body), bystanders=others & found)
        else:
            cast = self._lock.update(grid, found, proof, person, bench.click())
        return refined(bench, grid, cast, room, cues, tuning, suspects)


def refined(
    bench: Workbench,
    grid: Grid,
    cast: Cast,
    room: Comparison,
    cues: frozenset[Cue],
    tuning: Tuning,
    suspects: Array | None = None,
) -> Matte:
    """Give the cast its soft edge, and learn the room around it."""
    bench.stopwatch.lap("find")
    if Cue.SCAN in cues and mistaken_share(cast.body, room) > MISLED_SHARE:
        bench.learn_room(grid, _arrived(room))
        return bench.nobody(grid, MISLED)
    relief = read_relief(grid)
    evidence = np.float32(-BYSTANDER_VETO) * (grow(cast.bystanders, 1) & ~cast.body)
    color_bonds = bonds(grid, relief, bench.room.noise)[2:]
    _, hair = find_skin(grid, relief, cast.hair)
    found = Finding(cast.body, evidence, color_bonds, hair, relief.smooth)
    speaker = bench.cut_out(grid, found, room, tuning)
    people = speaker | cast.bystanders
    learn_around(bench, grid, room, cues, people if suspects is None else people | suspects)
    return bench.matte(grid, speaker, cast.heads, cues)


def learn_around(
    bench: Workbench, grid: Grid, room: Comparison, cues: frozenset[Cue], people: Array
) -> None:
    """A part of someone that the method has missed must not become the room."""
    if Cue.SCAN in cues and people.any():
        people = joined(_arrived(room) | people, people)
    elif Cue.SCAN in cues and Cue.NETWORK not in cues:
        people = _arrived(room)
    bench.learn_room(grid, people)


def joined(mask: Array, anchor: Array) -> Array:
    """The regions of `mask` that have a cell in `anchor`."""
    parts = Regions.of(mask)
    return parts.cells(parts.touch(anchor))


def mistaken_share(found: Array, room: Comparison) -> float:
    return cv2.countNonZero(shrink(found & surely_room(room), 1)) / found.size


def surely_room(room: Comparison) -> Array:
    return ((room.alike > 0.5) & (room.nearer < 0.5)).view(np.uint8)


def _arrived(room: Comparison) -> Array:
    return (np.maximum(room.unlike, room.nearer) > 0.5).view(np.uint8)


def _others(grid: Grid, found: Array, room: Comparison, cast: Cast, tuning: Tuning) -> Array:
    """Those who pass behind the speaker, with whom a mask would join them."""
    others = cast.bystanders
    if cast.depth_m:
        beyond = (grid.depth_m > cast.depth_m + (tuning.reach_m or REACH_M)) & (room.level < 0.5)
        others = others | shrink(found & beyond, 1)
    rim: Array = grow(others, BYSTANDER_RIM_CELLS) & ~grow(cast.body, 1)
    return rim
