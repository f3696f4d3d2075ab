"""The fingertip of an outstretched hand, steadied."""

from math import exp, radians

from segmentation.hands.finder import CHEST_BELOW_HEAD_M
from segmentation.hands.hand import Hand

# Outstretched: away from the chest and the face, and neither hanging nor resting on a desk.
FROM_CHEST_M, FROM_FACE_M, LOWEST_TIP_M, STEEPEST = 0.3, 0.2, 0.42, radians(130)
FADE_S = 0.2
# The dot lags by LAG_S at rest, which hides the grid's steps, and by less the further it is behind.
LAG_S, HALF_LAG_CELLS = 0.12, 0.8
JUMP_CELLS = 35  # further than this in one step is another hand


def is_outstretched(hand: Hand) -> bool:
    tip_m = hand.from_head_m(hand.tip)
    away = _from_chest_m(hand) > FROM_CHEST_M and abs(tip_m) > FROM_FACE_M
    return away and tip_m.imag < LOWEST_TIP_M and abs(hand.angle) < STEEPEST


class Pointer:
    def __init__(self) -> None:
        self.tip = 0j  # on the grid
        self.strength = 0.0  # rises to 1 while a hand points, and falls to 0 when none does
        self._seen: complex | None = None
        self._velocity, self._since_s = 0j, 0.0

    def see(self, hands: list[Hand]) -> None:
        """Take this frame's hands. It need not be called on every frame."""
        pointing = list(filter(is_outstretched, hands))
        if not self.strength and pointing:
            self.tip = max(pointing, key=_from_chest_m).tip
        tips = [hand.tip for hand in pointing if abs(hand.tip - self.tip) <= JUMP_CELLS]
        seen = min(tips, key=lambda tip: abs(tip - self.tip), default=None)
        moved = 0j if seen is None or self._seen is None else seen - self._seen
        self._seen, self._velocity = seen, moved / max(self._since_s, 1e-3)
        self._since_s = 0.0

    def advance(self, step_s: float) -> None:
        """Move on to this frame. Between two looks, the hand is taken to keep going."""
        if self._seen is None:
            self.strength = max(self.strength - step_s / FADE_S, 0.0)
            return
        lead = self._seen + self._velocity * self._since_s - self.tip
        self.tip += lead * (1 - exp(-step_s / LAG_S * (1 + (abs(lead) / HALF_LAG_CELLS) ** 2)))
        self.strength = min(self.strength + step_s / FADE_S, 1.0)
        self._since_s += step_s


def _from_chest_m(hand: Hand) -> float:
    return abs(hand.from_head_m(hand.tip) - 1j * CHEST_BELOW_HEAD_M)
