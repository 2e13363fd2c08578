"""A smooth percept, as PRIMA's wearers report it: the array's samples, low-pass filtered.

The filter is that of the Palanker lab's ProViSim (arXiv 2503.11677): a round Tukey window with a
taper of 0.3, which ends 30% past the array's Nyquist frequency. The lattice itself lies well above
that, so no dots remain. ``Spread`` puts the currents on a raster, and the filter undoes its blur.
"""

import cv2
import numpy as np

from salcam.core.errors import SalcamError
from salcam.prosthesis.implants.array import ElectrodeArray
from salcam.prosthesis.models.spread import Spread
from salcam.prosthesis.retina import pixel_positions

# Lengths are in pitches, and frequencies in cycles a pitch.
_CUTOFF, _TAPER = 1.3 * 0.5, 0.3
_BLUR = 0.35
_MARGIN = 6
_MAX_WIDTH = 256
_CELLS_PER_PITCH = 6


class Smooth:
    """Equal currents on all electrodes give about that current, evenly, within the array."""

    def __init__(self, array: ElectrodeArray, field_deg: float, size: int) -> None:
        xy = array.xy / array.pitch
        if (width := np.ptp(xy, axis=0).max()) > _MAX_WIDTH:
            raise SalcamError(
                f"This array is {width:.0f} pitches wide, and the smooth model takes "
                f"{_MAX_WIDTH} at most. Choose another implant.model."
            )
        centres = (xy - xy.min(axis=0) + _MARGIN) * _CELLS_PER_PITCH
        extent = centres.max(axis=0) + _MARGIN * _CELLS_PER_PITCH
        columns, rows = (cv2.getOptimalDFTSize(int(cells)) for cells in extent)
        cells = np.indices((rows, columns)).reshape(2, -1)[::-1].T
        self._shape = rows, columns
        self._spread = Spread(centres, _BLUR * _CELLS_PER_PITCH, cells)

        down = np.fft.fftfreq(rows, 1 / _CELLS_PER_PITCH)[:, None]
        frequency = np.minimum(
            np.hypot(down, np.fft.rfftfreq(columns, 1 / _CELLS_PER_PITCH)), _CUTOFF
        )
        tukey = np.sin(np.pi / 2 * np.minimum((1 - frequency / _CUTOFF) / _TAPER, 1)) ** 2
        self._filter = (tukey * np.exp(2 * (np.pi * _BLUR * frequency) ** 2)).astype(np.float32)
        even = np.zeros(len(xy), np.float32)
        even[array.driven_index] = 1
        column, row = np.rint(centres[array.driven_index]).astype(int).T
        self._filter /= np.median(self._filtered(even)[row, column])

        pixels = pixel_positions(field_deg, size) / array.pitch - xy.min(axis=0) + _MARGIN
        pixels = np.clip(pixels * _CELLS_PER_PITCH, -2, max(self._shape) + 1)
        self._x, self._y = np.array(pixels.T.reshape(2, size, size), np.float32, order="C")

    def __call__(self, currents: np.ndarray) -> np.ndarray:
        percept = cv2.remap(self._filtered(currents), self._x, self._y, cv2.INTER_LINEAR)
        return np.maximum(percept, 0)  # the filter rings, and nothing is darker than dark

    def _filtered(self, currents: np.ndarray) -> np.ndarray:
        raster = np.zeros(self._shape, np.float32)
        raster.ravel()[self._spread.reached] = self._spread(currents)
        filtered = np.fft.irfft2(np.fft.rfft2(raster) * self._filter, self._shape)
        return filtered.astype(np.float32, copy=False)
