"""Where the object is, in a few words that change seldom enough to be spoken."""

from bisect import bisect

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD

NOTHING = "nothing in view"
SETTLE_S = 0.6
"""How long new words must hold before they are said."""
PAUSE_S = 2.5
"""The least time between two cues."""

_Scale = tuple[tuple[float, ...], tuple[str, ...]]  # borders, and the words between them
_ACROSS: _Scale = (0.38, 0.62), ("left", "", "right")
_DOWN: _Scale = (0.3, 0.7), ("top", "", "bottom")
_SIDE: _Scale = (0.06, 0.24, 0.47), ("", "small", "medium", "large")  # square root of the area
_MARGIN = 0.03


class Cue:
    """Turns each frame's saliency into words such as "left, large"."""

    def __init__(self) -> None:
        self.words = ""
        self._steps = [1, 1, 0]
        self._candidate, self._since, self._said_at = "", 0.0, -PAUSE_S

    def update(self, saliency: np.ndarray, time_s: float) -> None:
        words = self._describe(saliency)
        if words != self._candidate:
            self._candidate, self._since = words, time_s
        settled = time_s - self._since >= SETTLE_S and time_s - self._said_at >= PAUSE_S
        if settled and words != self.words:
            self.words, self._said_at = words, time_s

    def _describe(self, saliency: np.ndarray) -> str:
        mask = (saliency[::4, ::4] >= THRESHOLD).view(np.uint8)
        moments = cv2.moments(mask)
        if not (area := moments["m00"]):
            return NOTHING
        measures = (
            (moments["m10"] / area + 0.5) / mask.shape[1],
            (moments["m01"] / area + 0.5) / mask.shape[0],
            (area / mask.size) ** 0.5,
        )
        words = []
        for i, (borders, names) in enumerate((_ACROSS, _DOWN, _SIDE)):
            # An object that sits on a border keeps its word until it is clearly past.
            low, high = (bisect(borders, measures[i] + shift) for shift in (-_MARGIN, _MARGIN))
            self._steps[i] = min(max(self._steps[i], low), high)
            words.append(names[self._steps[i]])
        across, down, size = words
        return f"{f'{down} {across}'.strip() or 'centre'}, {size}" if size else NOTHING
