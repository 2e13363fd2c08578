"""Turns one mask into another by degrees.

A cross-fade cannot: all of a confident piece passes the threshold in the same frame, and flashes.
"""

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD

_SLIGHT = 0.1  # of the lit area: this little is a corrected edge, and is made at once


def morphed(shown: np.ndarray, wanted: np.ndarray, kept: float) -> np.ndarray:
    """``wanted``, but for the share ``kept`` of the change.

    Pieces that come grow from their cores, and pieces that go shrink from their rims.
    """
    was, will = shown >= THRESHOLD, wanted >= THRESHOLD
    growth = np.count_nonzero(will) - np.count_nonzero(was)
    if abs(growth) <= _SLIGHT * np.count_nonzero(will):
        return wanted
    larger, smaller = (will, was) if growth > 0 else (was, will)
    turning = np.flatnonzero(larger & ~smaller)
    depth = cv2.distanceTransform(larger.view(np.uint8), cv2.DIST_L2, 3).take(turning)
    last_to_turn = np.argsort(depth if growth > 0 else -depth, kind="stable")
    held = turning[last_to_turn[: int(kept * abs(growth))]]
    wanted = wanted.copy()
    wanted.put(held, shown.take(held))
    return wanted
