"""The page-turning gesture: a raised, open hand closes and opens again, without moving away."""

from enum import IntEnum
from math import radians

from segmentation.hands.finder import Hand

# Raised: pointing up, and no lower than the chest.
UPRIGHT, LOWEST_PALM_M = radians(50), 0.35
# Open: long for its palm, with more beyond the palm than one finger.
OPEN_LENGTH, OPEN_FINGERS_M2 = 1.8, 0.0022
CLOSED, REOPENED = 0.66, 0.82  # of the open length
# Waving and talking move the palm. The gesture moves the fingers, which shifts the palm's centre
# a little along the hand, and not across it.
DRIFT_ACROSS_M, DRIFT_ALONG_M = 0.04, 0.065
HOLD_S = 0.15  # each pose lasts at least this long
LONGEST_CLOSED_S = 2.0
LOST_S = 0.15  # the hand may go unseen for this long


class Phase(IntEnum):
    WAITING = 0
    OPEN = 1
    CLOSED = 2
    DONE = 3


def is_raised(hand: Hand) -> bool:
    return abs(hand.angle) < UPRIGHT and hand.palm_m.imag < LOWEST_PALM_M


def is_open(hand: Hand) -> bool:
    return hand.length_m > OPEN_LENGTH * hand.palm_radius_m and hand.fingers_m2 > OPEN_FINGERS_M2


class Grab:
    """One attempt at the gesture, by a hand that has just been seen raised and open."""

    def __init__(self, hand: Hand) -> None:
        self.hand = self._open = hand
        self.phase = Phase.WAITING
        self._held_s = self._closed_s = self._unseen_s = 0.0

    def follow(self, hands: list[Hand], step_s: float) -> bool:
        """Whether the attempt goes on."""
        hand = next(filter(self._is_in_place, hands), None)
        if hand is None:
            self._unseen_s, self._held_s = self._unseen_s + step_s, 0.0
            return self._unseen_s < LOST_S
        self.hand, self._unseen_s = hand, 0.0
        share = hand.length_m / self._open.length_m
        opened = share > REOPENED and is_raised(hand) and is_open(hand)
        if self.phase == Phase.CLOSED:
            self._closed_s += step_s
            self.phase = Phase.DONE if opened else self.phase
            return self._closed_s < LONGEST_CLOSED_S
        posed = opened if self.phase == Phase.WAITING else share < CLOSED and self._drew_in(hand)
        self._held_s = self._held_s + step_s if posed else 0.0
        if self._held_s > HOLD_S - 1e-3:
            if self.phase == Phase.WAITING:
                self._open = hand
            self.phase, self._held_s = Phase(self.phase + 1), 0.0
        return posed or self.phase != Phase.WAITING

    def _is_in_place(self, hand: Hand) -> bool:
        drift = self._along(hand.palm_m - self._open.palm_m)
        return abs(drift.imag) < DRIFT_ACROSS_M and abs(drift.real) < DRIFT_ALONG_M

    def _drew_in(self, hand: Hand) -> bool:
        """The hand's end has really come back; its length alone may be mismeasured."""
        return self._along(self._open.tip_m - hand.tip_m).real > 0.3 * self._open.length_m

    def _along(self, move_m: complex) -> complex:
        """Turned so that the real part runs along the open hand."""
        return move_m * self._open.length_m / (self._open.tip_m - self._open.palm_m)


class Grabs:
    """Watches both hands."""

    def __init__(self) -> None:
        self._attempts: list[Grab] = []

    def watch(self, hands: list[Hand], step_s: float) -> Grab | None:
        """The attempt that has come furthest. It is DONE for one frame."""
        attempts = [grab for grab in self._attempts if grab.follow(hands, step_s)]
        busy = [grab.hand for grab in attempts]
        attempts += [Grab(h) for h in hands if h not in busy and is_raised(h) and is_open(h)]
        best = max(attempts, key=lambda grab: grab.phase, default=None)
        # Two hands that open together turn one page.
        self._attempts = [] if best and best.phase == Phase.DONE else attempts
        return best
