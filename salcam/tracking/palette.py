"""Pulls a carried mask onto the present frame by its colours.

The flow is coarse: it smears a mask's edge, and leaves the mask on the ground that an object
uncovers. The histogram stage's colour regions say which side of the edge a pixel belongs to.
"""

import cv2
import numpy as np

from salcam.core.masks import slices_around

_BINS, _RANGES = [8, 8, 8], [0, 8] * 3
_NEIGHBOURHOOD = 23, 23  # pixels around the object whose colours count as its background
_DOUBT = 7, 7  # how far from the carried edge the true one may lie
_RARE = 0.0005  # added to each colour's share, so that one seen on neither side says nothing
_MOST_LOG_ODDS = 2.1
_WEIGHT = 0.7  # of the colours' evidence: neighbouring pixels are not independent
_FULL_PULL = 0.006  # of the side: motion in one frame from which the flow is doubted in full
_MOST_BLUR = 0.6
_LOG_ODDS = np.linspace(-_MOST_LOG_ODDS, _MOST_LOG_ODDS, 256, dtype=np.float32)


class Palette:
    """How much likelier each colour region of a keyframe is on the object than beside it.

    ``levels`` is the look-up table that cuts each of R, G and B into the regions' eight levels.
    """

    def __init__(self, rgb: np.ndarray, levels: np.ndarray, mask: np.ndarray) -> None:
        self._levels, regions = levels, [cv2.LUT(rgb, levels)]
        inside = (mask >= 0.5).view(np.uint8)
        beside = cv2.dilate(inside, np.ones(_NEIGHBOURHOOD, np.uint8)) - inside
        on, off = (cv2.calcHist(regions, [0, 1, 2], m, _BINS, _RANGES) for m in (inside, beside))
        odds = (on / max(on.sum(), 1) + _RARE) / (off / max(off.sum(), 1) + _RARE)
        codes = 127.5 * (1 + _WEIGHT / _MOST_LOG_ODDS * np.log(odds))  # of _LOG_ODDS
        self._codes = cv2.Mat(codes.clip(0, 255), wrap_channels=False)

    def pull(self, carried: np.ndarray, rgb: np.ndarray, travel: float) -> None:
        """In place, by Bayes' rule with the blurred mask as the prior. What lies still is left."""
        doubt = min(travel / _FULL_PULL, 1)
        if doubt < 0.1:
            return
        box = slices_around(carried > 0.05, _DOUBT[0])
        regions = [cv2.LUT(rgb[box], self._levels)]
        codes = cv2.calcBackProject(regions, [0, 1, 2], self._codes, _RANGES, 1)
        odds = cv2.LUT(codes, np.exp(doubt * _LOG_ODDS))
        blur = _MOST_BLUR * doubt
        prior = cv2.addWeighted(carried[box], 1 - blur, cv2.blur(carried[box], _DOUBT), blur, 0)
        weighted = prior * odds
        carried[box] = (weighted / (weighted + 1 - prior)).clip(0, 1)
