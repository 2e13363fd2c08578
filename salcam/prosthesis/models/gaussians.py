"""Sums of round Gaussians that each have a width of their own."""

import numpy as np

from salcam.core.jit import kernel
from salcam.prosthesis.models.bundles import by_bucket
from salcam.prosthesis.models.spread import SplineReader

_FLOOR = -30  # of an exponent: the product of two such values is still a normal float32
_CELLS_PER_RHO = 5
_MAX_SIDE = 400  # cells
_NARROW = 2.5  # in cells: the least σ that the raster holds to 0.2%
_RADIUS = 4.5  # in σ: past it, a Gaussian is under 5e-5


def profiles(axis: np.ndarray, centres: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """(centres, axis) ``float32``: each Gaussian along one axis.

    A round Gaussian is the product of two of these, so ``down.T @ across`` sums them all on a grid.
    """
    exponent = np.subtract(axis, centres[:, None], dtype=np.float32)
    exponent *= exponent
    exponent *= (-0.5 / sigma**2).astype(np.float32)[:, None]
    return np.exp(np.maximum(exponent, _FLOOR)) * (exponent > _FLOOR)


class UnevenSpread:
    """Σᵢ hᵢ exp(−|q − Eᵢ|² / 2σᵢ²) at fixed points q. Both E and q are (n, 2) µm.

    The wide Gaussians are summed on a raster and read through a spline, as in ``Spread``. Those too
    narrow for its cells reach few points, and are added at each of them.
    """

    def __init__(self, electrodes: np.ndarray, rho: float, points: np.ndarray) -> None:
        self._cell = max(rho / _CELLS_PER_RHO, float(np.ptp(points, axis=0).max()) / _MAX_SIDE)
        origin = points.min(axis=0).astype(float) - 2 * self._cell
        self._centres = (electrodes - origin) / self._cell
        x, y = ((points - origin) / self._cell).T
        self._width, self._height = int(x.max()) + 3, int(y.max()) + 3
        self._read = SplineReader(x, y, self._width)
        bucket = y.astype(int) * self._width + x.astype(int)
        order, starts = by_bucket(bucket, self._width * self._height)
        self._buckets = x[order], y[order], order, starts

    def __call__(self, heights: np.ndarray, sigma_um: np.ndarray) -> np.ndarray:
        sigma = sigma_um / self._cell
        wide, narrow = (heights != 0) & (sigma >= _NARROW), (heights != 0) & (sigma < _NARROW)
        sharpened = np.sqrt(sigma[wide] ** 2 - SplineReader.VARIANCE)
        across = profiles(np.arange(self._width), self._centres[wide, 0], sharpened)
        down = profiles(np.arange(self._height), self._centres[wide, 1], sharpened)
        down *= (heights[wide] * (sigma[wide] / sharpened) ** 2).astype(np.float32)[:, None]
        values = self._read((down.T @ across).ravel())
        dots = self._centres[narrow], heights[narrow], sigma[narrow]
        _add_dots(*dots, *self._buckets, self._width, self._height, values)
        return values


@kernel
def _add_dots(
    centres: np.ndarray,
    heights: np.ndarray,
    sigma: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    width: int,
    height: int,
    values: np.ndarray,
) -> None:
    """Point ``order[j]`` is at x[j], y[j]; those of cell c are from starts[c] to starts[c + 1]."""
    for i in range(len(heights)):
        across, down, radius = centres[i, 0], centres[i, 1], _RADIUS * sigma[i]
        first = min(max(int(across - radius), 0), width)
        stop = min(max(int(across + radius) + 1, 0), width)
        for row in range(max(int(down - radius), 0), min(int(down + radius) + 1, height)):
            for j in range(starts[row * width + first], starts[row * width + stop]):
                squared = (x[j] - across) ** 2 + (y[j] - down) ** 2
                if squared < radius**2:
                    values[order[j]] += heights[i] * np.exp(-squared / (2 * sigma[i] ** 2))
