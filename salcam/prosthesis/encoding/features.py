"""What the strategies read from a working picture: the mask, edges, and the bare scene."""

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.prosthesis.encoding.patches import Patches

BACKGROUND_LEVEL = 0.25
"""The highest level of the scene behind the object."""
_SCENE_LEVEL = 0.6  # the highest level of a scene in which nothing is found
_NOISE, _STRONG_EDGE = 0.03, 0.3  # gradients, in shares of full brightness


def soft_mask(saliency: np.ndarray) -> np.ndarray:
    """The mask of a map, with a soft edge."""
    return _held(2 * saliency + (0.5 - 2 * THRESHOLD))


def _held(picture: np.ndarray) -> np.ndarray:
    """Clipped to [0, 1] in place, in a third of numpy's time."""
    cv2.threshold(picture, 0, 0, cv2.THRESH_TOZERO, picture)
    return cv2.threshold(picture, 1, 1, cv2.THRESH_TRUNC, picture)[1]


def edges(patches: Patches, grey: np.ndarray) -> np.ndarray:
    """Sobel edge strength, averaged over each patch."""
    step = cv2.magnitude(*(cv2.Sobel(grey, -1, dx, 1 - dx, scale=1 / 4) for dx in (0, 1)))
    strength = _held((step - _NOISE) * (1 / _STRONG_EDGE))
    # A line fills less of a larger patch; the gain keeps it visible on a coarse array.
    return np.minimum(patches.means(strength) * patches.side**0.5 * 0.8, 1)


def bare_scene(brightness: np.ndarray, outline: np.ndarray | float) -> np.ndarray:
    """The levels of a scene in which nothing is found. A gamma keeps a dim room visible."""
    return _SCENE_LEVEL * np.maximum(np.maximum(brightness, 0) ** 0.7, outline)
