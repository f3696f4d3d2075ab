"""Takes a frame onto the back end, and brings its coarse grid back to the host."""

from typing import NamedTuple

import numpy as np

from gpu_kernels import coarse
from gpu_kernels.backend import Array, Backend
from gpu_kernels.planes import Converter
from segmentation.frame import DepthCamera, Frame, Lens
from segmentation.grid import Grid, grid_shape
from segmentation.stereo import Match, Matcher


class Window(NamedTuple):
    """A part of the frame, in cells. It may reach outside."""

    top: int
    left: int
    rows: int
    columns: int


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
        self._nearness = backend.zeros(self.grid_shape)
        self._crops: dict[tuple[int, int], Array] = {}
        self._matcher: Matcher | None = None
        self.match: Match | None = None  # of the last frame, if its depth came from its two views

    def take(self, frame: Frame, use_depth: bool) -> Grid:
        backend, cells = self.backend, self.grid_shape
        self._converter.convert(_even(frame.color))
        steps = self._steps(self.planes.u.shape)
        backend.run(coarse.shrink_color, cells, *self.quads, self._color, *steps)
        depth = frame.depth if use_depth else None
        self._take_depth(frame, depth)
        color, nearness = backend.download(self._color, self._nearness)
        self.match = self.match_views(frame) if depth is None else None
        if self.match:
            nearness = self.match.nearness(color[0])
        return Grid(color, nearness, frame.lens.fx * cells[1] / self.shape[1], frame.time_s)

    def match_views(self, frame: Frame) -> Match | None:
        """Compare the frame just taken with its right view, if it has one."""
        spread_px_m = frame.lens.fx * frame.baseline_m
        if frame.right is None or spread_px_m <= 0:
            return None
        if self._matcher is None or self._matcher.spread_px_m != spread_px_m:
            self._matcher = Matcher(self.backend, self.shape, self.grid_shape, spread_px_m)
        return self._matcher.match(self.planes.y, _even(frame.right))

    def crop(self, window: Window, shape: tuple[int, int], lift: float) -> Array:
        """A window of the frame as a network takes it: `shape` x 3, RGB, 0-1."""
        if shape not in self._crops:
            self._crops[shape] = self.backend.zeros((shape[0], 3 * shape[1]))
        top, left, rows, columns = np.multiply(window, 2 * self._steps(self.planes.u.shape))
        crop = np.array([top, left, rows / shape[0], columns / shape[1], lift], np.float32)
        crop, rgb = self.backend.upload("crop", crop), self._crops[shape]
        self.backend.run(coarse.crop_rgb, shape, *self.quads, crop, rgb)
        return self.backend.download(rgb)[0].reshape(*shape, 3)

    def _take_depth(self, frame: Frame, depth: Array | None) -> None:
        backend, cells, unit_m = self.backend, self.grid_shape, float(frame.depth_unit_m)
        if depth is None:
            backend.run(coarse.clear, cells, self._nearness)
        elif frame.depth_camera is None:
            depth, steps = backend.upload("depth", depth), self._steps(depth.shape)
            backend.run(coarse.shrink_depth, cells, depth, self._nearness, *steps, unit_m)
        else:
            cell_px = self.shape[1] / cells[1] * frame.depth_camera.lens.fx / frame.lens.fx
            stride = max(int(0.9 * cell_px), 1)  # samples closer than cells leave no gaps
            samples = depth.shape[0] // stride, depth.shape[1] // stride
            projection = backend.upload("projection", self._project(frame.depth_camera, frame.lens))
            depth = backend.upload("depth", depth)
            backend.run(coarse.clear, cells, self._nearness)
            backend.run(
                coarse.register_depth, samples, depth, self._nearness, projection, stride, unit_m
            )

    def _steps(self, shape: tuple[int, ...]) -> tuple[float, float]:
        return shape[0] / self.grid_shape[0], shape[1] / self.grid_shape[1]

    def _project(self, camera: DepthCamera, lens: Lens) -> Array:
        step_y, step_x = self._steps(self.shape)
        to_cells = np.array(
            [[1 / step_x, 0, 0.5 / step_x], [0, 1 / step_y, 0.5 / step_y], [0, 0, 1]]
        )
        turned = np.reshape(camera.rotation, (3, 3)) @ np.linalg.inv(_matrix(camera.lens))
        moved = np.column_stack([turned, camera.translation_m])
        return np.ascontiguousarray(to_cells @ _matrix(lens) @ moved, np.float32)


def _matrix(lens: Lens) -> Array:
    return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])


def _even(color: Array) -> Array:
    rows, columns = color.shape[0] % 2, color.shape[1] % 2
    return np.pad(color, ((0, rows), (0, columns), (0, 0)), "edge") if rows or columns else color
