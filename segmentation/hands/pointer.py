"""The fingertip of an outstretched hand, steadied."""

from math import exp, hypot, radians

from segmentation.hands.finder import CHEST_BELOW_HEAD_M, Hand

# Outstretched: away from the chest and the face, and neither hanging nor resting on a desk.
FROM_CHEST_M, FROM_FACE_M, LOWEST_TIP_M, STEEPEST = 0.3, 0.2, 0.42, radians(130)
FADE_S = 0.2
# The dot lags by LAG_S at rest, which hides the grid's steps, and by less the further it is behind.
LAG_S, HALF_LAG_AT = 0.12, 0.004  # of the frame
JUMP = 0.25  # of the frame: further than this in one step is another hand


def is_outstretched(hand: Hand) -> bool:
    away = _from_chest_m(hand) > FROM_CHEST_M and abs(hand.tip_m) > FROM_FACE_M
    return away and hand.tip_m.imag < LOWEST_TIP_M and abs(hand.angle) < STEEPEST


class Pointer:
    def __init__(self) -> None:
        self.tip = 0.5, 0.5  # 0-1 across and down the frame
        self.strength = 0.0  # rises to 1 while a hand points, and falls to 0 when none does

    def follow(self, hands: list[Hand], step_s: float) -> None:
        pointing = list(filter(is_outstretched, hands))
        if not self.strength and pointing:
            self.tip = max(pointing, key=_from_chest_m).tip
        hand = min(pointing, key=self._behind, default=None)
        if hand is None or (behind := self._behind(hand)) > JUMP:
            self.strength = max(self.strength - step_s / FADE_S, 0.0)
            return
        share = 1 - exp(-step_s / LAG_S * (1 + (behind / HALF_LAG_AT) ** 2))
        (x, y), (to_x, to_y) = self.tip, hand.tip
        self.tip = x + (to_x - x) * share, y + (to_y - y) * share
        self.strength = min(self.strength + step_s / FADE_S, 1.0)

    def _behind(self, hand: Hand) -> float:
        return hypot(hand.tip[0] - self.tip[0], hand.tip[1] - self.tip[1])


def _from_chest_m(hand: Hand) -> float:
    return abs(hand.tip_m - 1j * CHEST_BELOW_HEAD_M)
