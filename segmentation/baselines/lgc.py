"""Layered graph cut (Kolmogorov et al., 2005). Disparity is summed out, and not solved for."""

import cv2
import numpy as np

from gpu_kernels.backend import Array
from segmentation.baselines.cut import min_cut
from segmentation.baselines.layers import Energies, Layered

CERTAIN = 1e3


class Lgc(Layered):
    def solve(self, energies: Energies) -> Array:
        match, first, last, color, bonds = energies
        ratios = np.exp(-match)
        in_front, behind = _log_mean(ratios, first, last), _log_mean(ratios, 0, first)

        # Everything starts as background, and the foreground expands.
        front = min_cut(color + in_front - behind, bonds)

        # Then occlusion expands, only where it can be: about the foreground's left edges. It has
        # the background's colours, and takes cells from either layer.
        left_edges = (front > np.pad(front, ((0, 0), (1, 0)), "edge")[:, :-1]).view(np.uint8)
        strip = cv2.dilate(left_edges, np.ones((1, 2 * first + 1), np.uint8))
        # An outline between background and occlusion is free, so only the foreground's is cut.
        keeps = np.where(strip, color + in_front, CERTAIN)
        return min_cut(np.where(front, keeps, -CERTAIN), bonds)


def _log_mean(ratios: Array, first: int, last: int) -> Array:
    """The likelihood of a layer, any of whose disparities is as likely as another."""
    logs: Array = np.log(np.einsum("yxd->yx", ratios[..., first:last]) / (last - first))
    return logs
