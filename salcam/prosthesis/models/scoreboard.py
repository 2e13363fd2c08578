"""The scoreboard model: each electrode is seen as a round dot."""

import numpy as np

from salcam.prosthesis.models.spread import Spread
from salcam.prosthesis.retina import pixel_positions


class Scoreboard:
    """A pixel shows the spread of current at its own place on the retina."""

    def __init__(self, electrodes: np.ndarray, rho: float, field_deg: float, size: int) -> None:
        self._spread = Spread(electrodes, rho, pixel_positions(field_deg, size))
        self._lit = np.zeros((size, size), bool)
        self._lit.flat[self._spread.reached] = True

    def __call__(self, currents: np.ndarray) -> np.ndarray:
        percept = np.zeros(self._lit.shape, np.float32)
        percept[self._lit] = self._spread(currents)
        return percept
