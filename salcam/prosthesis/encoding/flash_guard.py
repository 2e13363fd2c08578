"""Keeps each electrode from flashing, in the sense of WCAG 2.3.1."""

import numpy as np

_GAMMA = 2.2  # from a level to the luminance that a screen draws it with
_CHANGE = 0.08  # WCAG counts a change of luminance from 0.1
_GAP_S = 0.5  # between two rises, so that no second holds more than five changes


class FlashGuard:
    """Delays a rise that would come too soon after the last one. A fall is never delayed."""

    def __init__(self, levels: np.ndarray) -> None:
        self._levels = levels
        self._rising = np.zeros(len(levels), bool)
        self._extreme = levels**_GAMMA  # the peak of the present rise, or the trough of the fall
        self._rose_s = np.full(len(levels), -np.inf)

    def step(self, levels: np.ndarray, time_s: float) -> np.ndarray:
        """The levels to send, in place of those wanted at this time."""
        light = levels**_GAMMA
        rises = ~self._rising & (light - self._extreme >= _CHANGE)
        falls = self._rising & (self._extreme - light >= _CHANGE)
        early = rises & (time_s - self._rose_s < _GAP_S)
        rises &= ~early
        self._rose_s[rises] = time_s
        self._rising ^= rises | falls
        np.copyto(self._extreme, light, where=self._rising == (light > self._extreme))
        self._levels = np.where(early, self._levels, levels)
        return self._levels
