"""The spread of current: F(q) = Σᵢ aᵢ exp(−|q − Eᵢ|² / 2ρ²), at fixed points q of the retina.

The plain sum costs electrodes × points. Here each electrode adds a small stamp to a raster whose
cells are ρ/6 wide, and each point reads nine cells through a quadratic B-spline, so the cost is
electrodes + points, for any layout. The spline blurs with a variance of a quarter of a cell²; the
stamps are narrower by just that, which leaves an error under 1e-4 of the current.
"""

import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.jit import kernel

MAX_RASTER_MB = 200
_CELLS_PER_RHO = 6
_STAMP = 64  # cells, that is ±5.3 ρ, where the Gaussian is below 1e-6


class Spread:
    """Sums the electrodes' Gaussians at ``points``. Both are (n, 2) in µm."""

    def __init__(self, electrodes: np.ndarray, rho: float, points: np.ndarray) -> None:
        cell = rho / _CELLS_PER_RHO
        origin = electrodes.min(axis=0) - cell * _STAMP / 2
        centres = (electrodes - origin) / cell
        corners = np.maximum(np.rint(centres - _STAMP / 2), 0)
        self._width, height = (corners.max(axis=0) + _STAMP).astype(int).tolist()
        self._cells = self._width * height
        if (megabytes := self._cells * 4 / 1e6) > MAX_RASTER_MB:
            raise SalcamError(
                f"rho = {rho:g} µm on so wide an array needs {megabytes:.0f} MB, past the limit "
                f"of {MAX_RASTER_MB} MB. Choose a larger implant.rho."
            )
        self._corners = (corners[:, 1] * self._width + corners[:, 0]).astype(np.uint32)
        variance = _CELLS_PER_RHO**2 - SplineReader.VARIANCE
        distance = (corners - centres)[..., None] + np.arange(_STAMP)
        profiles = np.exp(-(distance**2) / (2 * variance)) * _CELLS_PER_RHO / np.sqrt(variance)
        self._profiles = profiles.astype(np.float32)

        x, y = ((points[:, axis] - origin[axis]) / cell for axis in (0, 1))
        reached = (x > 1) & (x < self._width - 2) & (y > 1) & (y < height - 2)
        self.reached = np.flatnonzero(reached).astype(np.uint32)
        """The points near enough to the array to be lit."""
        self._read = SplineReader(x[reached], y[reached], self._width)

    def __call__(self, currents: np.ndarray) -> np.ndarray:
        """F at the ``reached`` points, for ``float32`` currents."""
        raster = np.zeros(self._cells, np.float32)
        _stamp(currents, self._corners, self._profiles, raster, self._width)
        return self._read(raster)


class SplineReader:
    """Reads a flat raster of ``width`` columns at fixed points, a cell or more inside its edge."""

    VARIANCE = 1 / 4
    """Of the blur that reading adds, in cells²."""

    def __init__(self, x: np.ndarray, y: np.ndarray, width: int) -> None:
        column, row = np.rint(x), np.rint(y)
        self._width = width
        self._first_cell = ((row - 1) * width + column - 1).astype(np.uint32)
        self._offsets = np.array([x - column, y - row], dtype=np.float32)

    def __call__(self, raster: np.ndarray) -> np.ndarray:
        values = np.empty(len(self._first_cell), np.float32)
        _read(raster, self._width, self._first_cell, self._offsets, values)
        return values


# Indices are unsigned, which spares numba its test for negative ones.
@kernel
def _stamp(
    currents: np.ndarray, corners: np.ndarray, profiles: np.ndarray, raster: np.ndarray, width: int
) -> None:
    for i in range(len(currents)):
        if currents[i] != 0:
            for row in range(_STAMP):
                height = currents[i] * profiles[i, 1, row]
                start = corners[i] + row * width
                for column in range(profiles.shape[2]):
                    raster[np.uint64(start + column)] += height * profiles[i, 0, column]


@kernel
def _read(
    raster: np.ndarray, width: int, first_cell: np.ndarray, offsets: np.ndarray, values: np.ndarray
) -> None:
    half, one = np.float32(0.5), np.float32(1)
    for i in range(len(values)):
        x, y = offsets[0, i], offsets[1, i]
        left, right = half * (half - x) * (half - x), half * (half + x) * (half + x)
        top, bottom = half * (half - y) * (half - y), half * (half + y) * (half + y)
        down = (top, one - top - bottom, bottom)
        total = np.float32(0)
        for row in range(3):
            start = first_cell[i] + row * width
            total += down[row] * (
                left * raster[np.uint64(start)]
                + (one - left - right) * raster[np.uint64(start + 1)]
                + right * raster[np.uint64(start + 2)]
            )
        values[i] = total
