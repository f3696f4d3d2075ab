"""The page-turning gesture: a raised, open hand closes and opens again, without moving away."""

from enum import IntEnum
from math import radians

import numpy as np

from segmentation.hands.hand import ROW_M, Hand

# Raised: pointing up, and no lower than the chest.
UPRIGHT, LOWEST_PALM_M = radians(55), 0.35
# Open: with more beyond the palm than one finger.
OPEN_FINGERS_M2 = 0.002
# The top of a closing hand comes down by at least the first, and returns to within the second.
CLOSED_M, REOPENED_M = 0.042, 0.028
# Waving and talking move the hand by more than this.
SIDEWAYS_M, RISE_M, DROP_M = 0.04, 0.04, 0.14
# Each pose is held this long, which a flapping hand does not do.
OPEN_S, CLOSED_S, LONGEST_CLOSED_S = 0.15, 0.2, 2.0
LOST_S = 0.15  # the hand may go unseen for this long
KNUCKLES_M = 0.02  # a fist's round top is not compared


class Phase(IntEnum):
    WAITING = 0
    OPEN = 1
    CLOSED = 2
    DONE = 3


class Grab:
    """One attempt at the gesture, by a hand that has just been seen raised and open."""

    def __init__(self, hand: Hand) -> None:
        self.hand = self._open = self._fist = hand
        self.phase = Phase.WAITING
        self._held_s = self._unseen_s = 0.0

    def follow(self, hands: list[Hand], step_s: float) -> bool:
        """Whether the attempt goes on."""
        hand = next(filter(self._is_in_place, hands), None)
        if hand is None:
            self._unseen_s += step_s
            return self._unseen_s < LOST_S
        self.hand, self._unseen_s = hand, 0.0
        self._held_s += step_s + 1e-6
        drop_m = self._drop_m(hand)
        if self.phase == Phase.WAITING:
            if drop_m > REOPENED_M:
                return False
            if self._held_s > OPEN_S and _may_begin(hand):
                self._open = hand
                self._enter(Phase.OPEN)
        elif self.phase == Phase.OPEN:
            if drop_m < CLOSED_M:
                self._held_s = 0.0
            elif self._held_s > CLOSED_S:
                self._fist = hand
                self._enter(Phase.CLOSED)
                return _only_fingers_moved(self._open, hand)
        elif drop_m < REOPENED_M and _only_fingers_moved(hand, self._fist):
            self._enter(Phase.DONE)
        return self._held_s < LONGEST_CLOSED_S

    def _enter(self, phase: Phase) -> None:
        self.phase, self._held_s = phase, 0.0

    def _drop_m(self, hand: Hand) -> float:
        return (hand.top - self._open.top) * self._open.cell_m

    def _is_in_place(self, hand: Hand) -> bool:
        sideways_m = abs(hand.palm.real - self._open.palm.real) * self._open.cell_m
        return sideways_m < SIDEWAYS_M and -RISE_M < self._drop_m(hand) < DROP_M


class Grabs:
    """Watches both hands."""

    def __init__(self) -> None:
        self._attempts: list[Grab] = []

    def watch(self, hands: list[Hand], step_s: float) -> Grab | None:
        """The attempt that has come furthest. It is DONE for one frame."""
        attempts = [grab for grab in self._attempts if grab.follow(hands, step_s)]
        busy = [grab.hand for grab in attempts]
        attempts += [Grab(hand) for hand in hands if hand not in busy and _may_begin(hand)]
        best = max(attempts, key=lambda grab: grab.phase, default=None)
        # Two hands that open together turn one page.
        self._attempts = [] if best and best.phase == Phase.DONE else attempts
        return best


def _may_begin(hand: Hand) -> bool:
    raised = abs(hand.angle) < UPRIGHT and hand.from_head_m(hand.palm).imag < LOWEST_PALM_M
    return raised and hand.fingers_m2 > OPEN_FINGERS_M2


def _only_fingers_moved(high: Hand, low: Hand) -> bool:
    """Whether `low` is more like `high` without its top than like all of `high`, moved down."""
    drop = max(round((low.top - high.top) * high.cell_m / ROW_M), 0)
    rows = slice(round(KNUCKLES_M / ROW_M), min(len(low.widths_m), len(high.widths_m) - drop))
    widths, cut, moved = low.widths_m[rows], high.widths_m[drop:][rows], high.widths_m[rows]
    return bool(np.abs(widths - cut).sum() < np.abs(widths - moved).sum())
