"""Perceptual fading: under steady stimulation the retina adapts, and phosphenes grow dim."""

from typing import NamedTuple

import numpy as np

from salcam.prosthesis.models.settings import FadingSettings


class Curve(NamedTuple):
    """A steady phosphene loses ``fast_share`` of its brightness quickly, and the rest slowly."""

    fast_share: float
    fast_s: float
    slow_s: float


FITTED = {
    "all": Curve(0.54, 0.7, 26),
    "s1": Curve(0.27, 1.1, 17),
    "s2": Curve(0.97, 0.25, 600),
    "s3": Curve(0.65, 0.88, 600),
    "s4": Curve(1, 3.3, 3.3),
    "s5": Curve(1, 3.5, 3.5),
    "s6": Curve(1, 27, 27),
    "s7": Curve(0.83, 0.34, 100),
    "s8": Curve(0.31, 0.77, 51),
    "s9": Curve(0.69, 0.46, 57),
}
"""For the nine wearers of Pérez Fornos et al. (2012), by ``python -m export.fit_fading``."""


class Fading:
    """Each electrode's adaptation approaches its level; only what exceeds it is seen."""

    def __init__(self) -> None:
        self._levels: np.ndarray | None = None
        self._adaptation = np.zeros((2, 1))  # the fast and the slow part

    def step(self, levels: np.ndarray, elapsed_s: float, settings: FadingSettings) -> np.ndarray:
        """The effective levels, ``float32``, when ``levels`` begin ``elapsed_s`` after the last."""
        if not settings.fading:
            self._levels = None
            return levels
        share, fast_s, slow_s = _curve(settings)
        held, self._levels = self._levels, levels
        if held is None:
            self._adaptation = np.zeros((2, len(levels)))
        else:
            rising = held > self._adaptation
            time_constant = np.where(rising, [[fast_s], [slow_s]], settings.recovery_s)
            self._adaptation = held + (self._adaptation - held) * np.exp(-elapsed_s / time_constant)
        fast, slow = self._adaptation
        return np.maximum(levels - share * fast - (1 - share) * slow, 0).astype(np.float32)


def _curve(settings: FadingSettings) -> Curve:
    if settings.fade_s and not settings.fade_like:
        return Curve(1, settings.fade_s, settings.fade_s)
    return FITTED[settings.fade_like or "all"]
