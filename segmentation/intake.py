"""Takes a frame onto the back end, and brings its coarse grid back to the host."""

import numpy as np

from gpu_kernels import coarse
from gpu_kernels.backend import Array, Backend
from gpu_kernels.planes import Converter
from segmentation.depth.registration import inverse_depth_on_grid
from segmentation.depth.stereo import Match, Matcher
from segmentation.frame import Frame
from segmentation.grid import Grid, grid_shape

LONGEST_STEP_S = 0.2  # a pause is not that much learning


class Intake:
    """For frames of one size."""

    def __init__(self, backend: Backend, size: tuple[int, int]) -> None:
        self.backend, self.size = backend, size
        self.shape = size[1] + size[1] % 2, size[0] + size[0] % 2
        self.grid_shape = grid_shape(self.shape)
        self._converter = Converter(backend, self.shape)
        self.planes = self._converter.planes
        self.quads = self._converter.quad_luma, self.planes.u, self.planes.v
        self._color = backend.zeros((3, *self.grid_shape))
        self._matcher: Matcher | None = None
        self._time_s = -np.inf
        self.match: Match | None = None  # of the last frame, if its depth came from its two views

    def take(self, frame: Frame, use_depth: bool) -> Grid:
        backend, cells = self.backend, self.grid_shape
        self._converter.convert(_even(frame.color))
        steps = self.planes.u.shape[0] / cells[0], self.planes.u.shape[1] / cells[1]
        backend.run(coarse.shrink_color, cells, *self.quads, self._color, *steps)
        depth = frame.depth if use_depth else None
        backend.flush()
        inverse_depth = np.zeros(cells, np.float32)
        if depth is not None:
            inverse_depth = inverse_depth_on_grid(frame, depth, cells)
        (color,) = backend.download(self._color)
        self.match = self.match_views(frame) if depth is None else None
        if self.match:
            inverse_depth = self.match.inverse_depth(color[0])
        step_s, self._time_s = frame.time_s - self._time_s, frame.time_s
        elapsed_s = min(step_s, LONGEST_STEP_S) if 0 < step_s < np.inf else Grid.elapsed_s
        focal = frame.lens.fx * cells[1] / self.shape[1]
        return Grid(color.copy(), inverse_depth, focal, frame.time_s, elapsed_s)

    def match_views(self, frame: Frame) -> Match | None:
        """Compare the frame just taken with its right view, if it has one."""
        spread_px_m = frame.lens.fx * frame.baseline_m
        if frame.right is None or spread_px_m <= 0:
            return None
        if self._matcher is None or self._matcher.spread_px_m != spread_px_m:
            self._matcher = Matcher(self.backend, self.shape, self.grid_shape, spread_px_m)
        return self._matcher.match(self.planes.y, _even(frame.right))


def _even(color: Array) -> Array:
    rows, columns = color.shape[0] % 2, color.shape[1] % 2
    return np.pad(color, ((0, rows), (0, columns), (0, 0)), "edge") if rows or columns else color
