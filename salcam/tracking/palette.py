"""Which colours were the object's at a keyframe."""

import numpy as np

from salcam.core.frame import colour_bins
from salcam.core.resize import shrink

FOREIGN = 0.03
"""A colour is not the object's if less than this share of its pixels lay on it."""


class Palette:
    """Learned from a keyframe's thumbnail and its answer."""

    def __init__(self, thumbnail: np.ndarray, answer: np.ndarray) -> None:
        bins = _bins(thumbnail).ravel()
        on_object = np.bincount(bins, shrink(answer, len(thumbnail)).ravel(), 512)
        self._foreign = on_object < FOREIGN * np.bincount(bins, minlength=512)

    def foreign(self, thumbnail: np.ndarray) -> np.ndarray:
        """Where a later thumbnail has a colour that was background."""
        return self._foreign.take(_bins(thumbnail))


def _bins(rgb: np.ndarray) -> np.ndarray:
    """Eight fixed levels a channel: the histogram stage's own thresholds move with each frame."""
    return colour_bins(rgb >> 5)
