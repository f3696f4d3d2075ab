"""From a method's mask on the grid to its matte."""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.cues.evidence import bonds
from segmentation.cues.relief import read_relief
from segmentation.cues.room import Comparison
from segmentation.grid import Grid
from segmentation.matte import Cue, Matte
from segmentation.morphology import shrink
from segmentation.people.heads import hair_around
from segmentation.people.lock import Cast, SpeakerLock
from segmentation.regions import Regions
from segmentation.tuning import Tuning
from segmentation.workbench import Workbench

MISLED = "This method has lost track of the room, and is learning it again."
MISLED_SHARE = 0.04  # of the picture: a mask that takes in this much of the scanned room is wrong


class Finish:
    """For methods that tell foreground from background, and know nothing of people."""

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._lock = bench, SpeakerLock(bench.intake)
        self.misled = False

    def matte(
        self,
        grid: Grid,
        found: Array,
        room: Comparison,
        cues: frozenset[Cue],
        tuning: Tuning,
        suspects: Array | None = None,
    ) -> Matte:
        """Show the speaker's part of `found`. `suspects` are not learned as room either."""
        bench = self._bench
        bench.stopwatch.lap("find")
        mistaken = cv2.countNonZero(shrink(found & surely_room(room), 1))
        self.misled = bench.room.scanned and mistaken > MISLED_SHARE * found.size
        if self.misled:
            bench.learn_room(grid, _arrived(room))
            return bench.nobody(grid, MISLED)
        sure = found.astype(np.float32)
        cast = self._lock.update(grid, found, (None, sure, sure), None, bench.click())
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
    color_bonds = bonds(grid, read_relief(grid), bench.room.noise)[2:]
    no_evidence = np.zeros(grid.shape, np.float32)
    hair = hair_around(cast.spots, grid.shape)
    speaker = bench.cut_out(grid, cast.body, no_evidence, color_bonds, room, hair, tuning)
    people = speaker | cast.bystanders
    learn_around(bench, grid, room, people if suspects is None else people | suspects)
    return bench.matte(grid, speaker, cast.heads, cues)


def learn_around(bench: Workbench, grid: Grid, room: Comparison, people: Array) -> None:
    """A part of someone that the method has missed must not become the room."""
    if bench.room.scanned:
        parts = Regions.of(_arrived(room) | people)
        people = parts.cells(parts.touch(people)) if people.any() else _arrived(room)
    bench.learn_room(grid, people)


def surely_room(room: Comparison) -> Array:
    return ((room.alike > 0.5) & (room.nearer < 0.5)).view(np.uint8)


def _arrived(room: Comparison) -> Array:
    return (np.maximum(room.unlike, room.nearer) > 0.5).view(np.uint8)
