"""Global colour models of a layer. Colours are 3 x anything, as on the grid."""

from math import log, pi

import cv2
import numpy as np

from gpu_kernels.backend import Array
from gpu_kernels.cpu import HOST

UNIFORM = 1 / (220 * 128 * 128)  # the density of a colour about which nothing is known
STRAY = 0.01  # the share of a layer that no model foresees
SAMPLES = 800  # enough for twenty components
LEAST_VARIANCE = np.diag([9.0, 2.0, 2.0])  # in levels squared: the camera's noise
FIRST_ROUNDS = 10
BINS, BIN_LEVELS = 32, (7.5, 4.0, 4.0)
BIN_SIGMA = 0.7


class Mixture:
    """Gaussians, fitted by EM. It starts from the last frame's, so one round a frame is enough."""

    def __init__(self, components: int) -> None:
        self._components, self.fitted = components, False

    def fit(self, colors: Array) -> None:
        """`colors` is 3 x count. Too few leave it as it is."""
        if colors.shape[1] < 2 * self._components:
            return
        colors = np.ascontiguousarray(colors[:, :: -(-colors.shape[1] // SAMPLES)])
        if not self.fitted:
            ranks = colors[0].argsort().argsort() * self._components // colors.shape[1]
            self._maximise(colors, np.eye(self._components)[:, ranks])
        for _ in range(1 if self.fitted else FIRST_ROUNDS):
            shares = self._densities(colors) + 1e-3 * STRAY * UNIFORM
            self._maximise(colors, shares / shares.sum(0))
        self.fitted = True

    def density(self, colors: Array) -> Array:
        if not self.fitted:
            return np.full(colors.shape[1:], UNIFORM, np.float32)
        total: Array = self._densities(colors.reshape(3, -1)).sum(0) + STRAY * UNIFORM
        return total.reshape(colors.shape[1:])

    def divergence(self, other: "Mixture") -> float:
        """Kullback-Leibler, each component matched with the other's closest. In nats."""
        apart = self._means[:, None] - other._means
        between = 0.5 * (
            np.einsum("jab,iba->ij", other._precisions, self._covariances)
            + np.einsum("ija,jab,ijb->ij", apart, other._precisions, apart)
            - 3
        )
        # The logs of the peaks hold both the determinants and the weights.
        between += self._log_peaks[:, None] - other._log_peaks
        return max(float(self._weights @ between.min(1)), 0.0)

    def _maximise(self, colors: Array, shares: Array) -> None:
        colors, totals = colors.astype(np.float64), shares.sum(1, dtype=np.float64) + 1e-9
        self._weights, self._means = totals / totals.sum(), shares @ colors.T / totals[:, None]
        squares = shares @ (colors[:, None] * colors).reshape(9, -1).T / totals[:, None]
        spread = squares.reshape(-1, 3, 3) - self._means[:, :, None] * self._means[:, None]
        self._covariances = spread + LEAST_VARIANCE
        self._precisions = np.linalg.inv(self._covariances)
        volumes = np.log(np.linalg.det(self._covariances)) + 3 * log(2 * pi)
        self._log_peaks = np.log(self._weights) - 0.5 * volumes

    def _densities(self, colors: Array) -> Array:
        logs = np.empty((self._components, colors.shape[1]), np.float32)
        model = (a.astype(np.float32) for a in (self._means, self._precisions, self._log_peaks))
        HOST.run(_log_density, logs.shape, colors, *model, logs)
        return np.exp(logs, logs)


def _log_density(
    k: int, n: int, colors: Array, means: Array, precisions: Array, log_peaks: Array, logs: Array
) -> None:
    a, b, c = colors[0, n] - means[k, 0], colors[1, n] - means[k, 1], colors[2, n] - means[k, 2]
    own = precisions[k, 0, 0] * a * a + precisions[k, 1, 1] * b * b + precisions[k, 2, 2] * c * c
    cross = precisions[k, 0, 1] * a * b + precisions[k, 0, 2] * a * c + precisions[k, 1, 2] * b * c
    logs[k, n] = max(log_peaks[k] - 0.5 * own - cross, -60.0)  # denormal numbers are slow


class Histogram:
    """Smoothed, so that it does not learn one frame by heart."""

    def __init__(self) -> None:
        self._shares = np.full(BINS**3, BINS**-3, np.float32)
        self.fitted = False

    def fit(self, bins: Array, share: float = 1.0) -> None:
        """Mix in `share` of a histogram of these `color_bins`."""
        if bins.size:
            counts: Array = np.bincount(bins, minlength=BINS**3).astype(np.float32)
            for _ in range(3):  # each axis in turn
                counts = cv2.GaussianBlur(counts.reshape(BINS, -1), (1, 5), BIN_SIGMA)
                counts = cv2.transpose(counts)
            share, self.fitted = share if self.fitted else 1.0, True
            self._shares += share * (counts.ravel() / bins.size - self._shares)

    def log_share(self, bins: Array, stray: float = STRAY) -> Array:
        logs: Array = np.log(self._shares[bins] + stray * BINS**-3)
        return logs


def color_bins(colors: Array) -> Array:
    luma, blue, red = (
        (plane / levels + middle).clip(0, BINS - 1).astype(np.intp)
        for plane, levels, middle in zip(colors, BIN_LEVELS, (0, BINS / 2, BINS / 2), strict=True)
    )
    bins: Array = (luma * BINS + blue) * BINS + red
    return bins
