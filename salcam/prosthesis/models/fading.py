"""Perceptual fading: under steady stimulation the retina adapts, and phosphenes grow dim."""

import numpy as np

from salcam.prosthesis.models.settings import FadingSettings


class Fading:
    """Each electrode's adaptation approaches its level; only what exceeds it is seen."""

    def __init__(self) -> None:
        self._levels: np.ndarray | None = None
        self._adaptation = np.zeros(1)

    def step(self, levels: np.ndarray, elapsed_s: float, settings: FadingSettings) -> np.ndarray:
        """The effective levels, ``float32``, when ``levels`` begin ``elapsed_s`` after the last."""
        if not settings.fading:
            self._levels = None
            return levels
        held, self._levels = self._levels, levels
        if held is None:
            self._adaptation = np.zeros(len(levels))
        else:
            time_constant = np.where(held > self._adaptation, settings.fade_s, settings.recovery_s)
            self._adaptation = held + (self._adaptation - held) * np.exp(-elapsed_s / time_constant)
        return np.maximum(levels - self._adaptation, 0).astype(np.float32)
