"""The strategies of ``stimulation.send``: each electrode's level, from one frame."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from salcam.core.masks import THRESHOLD
from salcam.core.result import Result
from salcam.prosthesis.encoding.patches import Patches
from salcam.prosthesis.encoding.settings import Send
from salcam.prosthesis.inputs import as_map

OwnStrategy = Callable[[Result], ArrayLike]
"""A user's function from a result to a map that covers its frame."""
WITHOUT_OBJECT = "plain", "edges"
"""The strategies that read only the picture."""
_EDGE_LEVEL = 0.25  # the highest level of an edge while there is an object
_SCENE_LEVEL = 0.6  # the highest level of the scene, which is sent while there is no object
_FULL_COVER = 0.25  # an object that covers this much of a patch is shown at full strength
_NOISE, _STRONG_EDGE = 0.03, 0.3  # gradients, in shares of full brightness


def encode(
    send: Send | OwnStrategy, patches: Patches, result: Result, window: np.ndarray
) -> np.ndarray:
    """One value in [0, 1] for each patch, from the ``window`` of the frame."""
    in_frame = patches.in_frame(window)
    if callable(send):
        own = as_map(send(result), result.frame.rgb, "What send returns")
        return in_frame * patches.means(patches.cut(own, window))
    grey = patches.brightness(result.frame.rgb, window)
    if send == "plain":
        return in_frame * patches.means(grey)
    if send == "edges":
        return in_frame * _edges(patches, grey)

    found = patches.cut(result.small_saliency, window)
    if send != "saliency":
        found = np.clip(2 * (found - THRESHOLD) + 0.5, 0, 1)  # the mask, with a soft edge
    levels = in_frame * patches.means(found)
    peak = levels.max()
    if send != "saliency":
        levels /= max(peak, _FULL_COVER)
    # As the object leaves the array, the scene fades in, so that nothing flashes.
    absence = max(1 - peak / _FULL_COVER, 0)
    if absence:
        scene = np.maximum(patches.means(grey), 0) ** 0.7  # gamma, to keep a dim room visible
        levels = np.maximum(levels, absence * _SCENE_LEVEL * scene)
    if send == "object+edges":
        gain = _EDGE_LEVEL + absence * (_SCENE_LEVEL - _EDGE_LEVEL)
        levels = np.maximum(levels, gain * _edges(patches, grey))
    return in_frame * levels


def _edges(patches: Patches, grey: np.ndarray) -> np.ndarray:
    """Sobel edge strength, averaged over each patch."""
    step = cv2.magnitude(*(cv2.Sobel(grey, -1, dx, 1 - dx, scale=1 / 4) for dx in (0, 1)))
    strength = np.clip((step - _NOISE) / _STRONG_EDGE, 0, 1)
    # A line fills less of a larger patch; the gain keeps it visible on a coarse array.
    return np.minimum(patches.means(strength) * patches.side**0.5 * 0.8, 1)
