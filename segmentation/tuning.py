"""What the user can set about segmentation. Light to import, so that `--help` can quote it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Tuning:
    method: str = "fusion"
    margin: float = 0.45  # 0: colour decides the whole uncertainty zone; 1: depth alone
    reach_m: float | None = None  # how far behind the speaker the room begins; None: automatic
    softness: float = 0.5  # 0: a hard edge; 0.5: as measured; 1: feathered
    use_depth: bool = True
    use_model: bool = True
    parameters: Mapping[str, float] = field(default_factory=dict)  # the method's own

    @property
    def hardness(self) -> float:
        return max(1 - 2 * self.softness, 0)

    @property
    def feather(self) -> float:
        return max(2 * self.softness - 1, 0)
