"""Reading a saliency map as a mask."""

import cv2
import numpy as np

from salcam.core.resize import Window

THRESHOLD = 0.5
"""Saliency from which a pixel counts as object."""
FRINGE = THRESHOLD / 2
"""Saliency from which a pixel is counted in with the object beside it."""


def box_of(mask: np.ndarray) -> Window:
    """The box around a ``bool`` mask, whose area is 0 if the mask is empty."""
    x, y, across, down = cv2.boundingRect(mask.view(np.uint8))
    height, width = mask.shape
    return Window(x / width, y / height, (x + across) / width, (y + down) / height)


def centroid(mask: np.ndarray) -> tuple[float, float]:
    """The mean place of a ``bool`` mask that is not empty, as shares of width and height."""
    moments = cv2.moments(mask.view(np.uint8))
    x, y = (moments[name] / moments["m00"] + 0.5 for name in ("m10", "m01"))
    return x / mask.shape[1], y / mask.shape[0]


def innermost_point(mask: np.ndarray) -> tuple[float, float]:
    """The pixel furthest from a mask's edge and the picture's, as shares of width and height."""
    padded = np.pad(mask, 1).view(np.uint8)
    depth = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    y, x = divmod(int(depth.argmax()), mask.shape[1])
    return (x + 0.5) / mask.shape[1], (y + 0.5) / mask.shape[0]


def slices_around(mask: np.ndarray, reach: int) -> tuple[slice, slice]:
    """The rows and columns of a ``bool`` mask's box, widened by ``reach``."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.s_[max(y - reach, 0) : y + height + reach, max(x - reach, 0) : x + width + reach]
