"""Keeps a change of mind from popping.

A cross-fade does not: a whole piece of a sure map passes the threshold in the same frame.
"""

import math

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD

RATE = 4.8
"""How fast the lit area may grow or shrink, in e-foldings a second."""
LONGEST_S = 0.2
"""A change too large to be done in this time is a different scene, and comes at once."""


def paced(shown: np.ndarray, wanted: np.ndarray, elapsed_s: float) -> np.ndarray:
    """As much of ``wanted`` as the rate allows: pieces grow from the core and melt from the rim."""
    was, will = shown >= THRESHOLD, wanted >= THRESHOLD
    before, after = np.count_nonzero(was), np.count_nonzero(will)
    if not before or not after:
        return wanted
    change = math.log(after / before)
    if not RATE * elapsed_s < abs(change) < RATE * LONGEST_S:
        return wanted
    excess = abs(after - round(before * math.exp(math.copysign(RATE * elapsed_s, change))))
    larger, smaller = (will, was) if change > 0 else (was, will)
    turning = np.flatnonzero(larger & ~smaller)
    depth = cv2.distanceTransform(larger.view(np.uint8), cv2.DIST_L2, 3).take(turning)
    held = turning[np.argsort(depth if change > 0 else -depth, kind="stable")[:excess]]
    wanted = wanted.copy()
    wanted.put(held, shown.take(held))
    return wanted
