"""Reading a saliency map as a mask."""

import cv2
import numpy as np

from salcam.core.resize import enlarge

THRESHOLD = 0.5
"""Saliency from which a pixel counts as object."""
FRINGE = THRESHOLD / 2
"""Saliency from which a pixel is counted in with the object beside it."""


def suppress(saliency: np.ndarray, unwanted: np.ndarray, lit: np.ndarray) -> np.ndarray:
    """Darken the ``unwanted`` part of ``lit``, and its halo. Both are coarse ``bool`` masks."""
    gone = (cv2.dilate(unwanted.view(np.uint8), np.ones((3, 3))) > 0) & (unwanted | ~lit)
    return saliency * enlarge((~gone).astype(np.float32), saliency)
