"""Brings a frame's depth onto the grid. That reads few of its pixels, so it stays on the host."""

import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import sequential
from gpu_kernels.maths import real
from segmentation.frame import DepthCamera, Frame, Lens


def inverse_depth_on_grid(frame: Frame, depth: Array, shape: tuple[int, int]) -> Array:
    """0 where nothing was measured."""
    inverse_depth, unit_m = np.zeros(shape, np.float32), float(frame.depth_unit_m)
    depth = depth if depth.flags.carray else depth.copy()  # or Numba would compile again
    if (camera := frame.depth_camera) is None:
        _sample(depth, unit_m, inverse_depth)
        return inverse_depth
    cell_px = frame.size[0] / shape[1], frame.size[1] / shape[0]
    # Samples that are closer than cells leave no gaps.
    stride = max(int(0.9 * cell_px[0] * camera.lens.fx / frame.lens.fx), 1)
    _register(depth, unit_m, stride, *_projection(camera, frame.lens, cell_px), inverse_depth)
    return inverse_depth


def _projection(
    camera: DepthCamera, lens: Lens, cell_px: tuple[float, float]
) -> tuple[Array, Array, Array]:
    own = camera.lens
    to_ray = np.linalg.inv(np.array([[own.fx, 0, own.cx], [0, own.fy, own.cy], [0, 0, 1]]))
    pose = np.column_stack([np.reshape(camera.rotation, (3, 3)) @ to_ray, camera.translation_m])
    in_cells = np.divide((lens.fx, lens.fy, lens.cx + 0.5, lens.cy + 0.5), cell_px * 2)
    bend = np.array(camera.color_distortion, np.float32)
    return pose.astype(np.float32), in_cells.astype(np.float32), bend


@sequential
def _sample(depth: Array, unit_m: float, inverse_depth: Array) -> None:
    """One sample a cell: a mean across an outline is on neither side."""
    rows, columns = inverse_depth.shape
    down, across = real(depth.shape[0] / rows), real(depth.shape[1] / columns)
    for y in range(rows):
        for x in range(columns):
            steps = real(depth[int((real(y) + 0.5) * down), int((real(x) + 0.5) * across)])
            inverse_depth[y, x] = 1.0 / (steps * unit_m) if steps > 0.0 else 0.0


@sequential
def _register(
    depth: Array,
    unit_m: float,
    stride: int,
    pose: Array,
    lens: Array,
    bend: Array,
    inverse_depth: Array,
) -> None:
    """Throw raw depth onto the grid, where the nearest wins.

    `pose` takes (column z, row z, z, 1) to a point before the colour camera, whose `lens` is fx,
    fy, cx and cy in cells, and whose distortion is `bend`.
    """
    rows, columns = real(inverse_depth.shape[0]), real(inverse_depth.shape[1])
    for y in range(stride // 2, depth.shape[0], stride):
        for x in range(stride // 2, depth.shape[1], stride):
            z = real(depth[y, x]) * unit_m
            point = real(x) * z, real(y) * z, z
            near = 1.0 / max(_dot(pose, 2, point), 1e-3)
            right, down = _dot(pose, 0, point) * near, _dot(pose, 1, point) * near
            r2, skew = right * right + down * down, 2.0 * right * down
            radial = 1.0 + r2 * (bend[0] + r2 * (bend[1] + r2 * bend[4]))
            column = right * radial + bend[2] * skew + bend[3] * (r2 + 2.0 * right * right)
            row = down * radial + bend[3] * skew + bend[2] * (r2 + 2.0 * down * down)
            column, row = column * lens[0] + lens[2], row * lens[1] + lens[3]
            # Far outside the picture the polynomial turns back, and would land points inside it.
            if z > 0.0 and radial > 0.7 and 0.0 <= row < rows and 0.0 <= column < columns:
                cell = int(row), int(column)
                inverse_depth[cell] = max(inverse_depth[cell], near)


def _dot(matrix: Array, row: int, point: tuple[float, float, float]) -> float:
    a, b, c = point
    return real(matrix[row, 0] * a + matrix[row, 1] * b + matrix[row, 2] * c + matrix[row, 3])
