"""The strategies of ``stimulation.send``: each electrode's level, from one frame."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from salcam.core.masks import THRESHOLD
from salcam.core.result import Result
from salcam.prosthesis.encoding.features import BACKGROUND_LEVEL, bare_scene, edges, soft_mask
from salcam.prosthesis.encoding.layers import layered
from salcam.prosthesis.encoding.patches import Patches
from salcam.prosthesis.encoding.settings import Send
from salcam.prosthesis.inputs import as_map

type OwnStrategy = Callable[[Result], ArrayLike]
"""A user's function from a result to a map that covers its frame."""
WITHOUT_OBJECT = "plain", "edges"
"""The strategies that read only the picture."""
_FULL_COVER = 0.25  # an object that covers this much of a patch is shown at full strength


def encode(
    send: Send | OwnStrategy, patches: Patches, result: Result, window: np.ndarray, fallback: bool
) -> np.ndarray:
    """One value in [0, 1] for each patch, from the ``window`` of the frame.

    With ``fallback``, the scene stands in for an object that is not there.
    """
    if send == "auto":
        return layered(patches, result, window)
    in_frame = patches.in_frame(window)
    if callable(send):
        own = as_map(send(result), result.frame.rgb, "What send returns")
        return in_frame * patches.means(patches.cut(own, window))
    grey = patches.brightness(result.frame, window)
    if send == "plain":
        return in_frame * patches.means(grey)
    outline = edges(patches, grey) if send.endswith("edges") else 0
    if send == "edges":
        return in_frame * outline

    fallback = fallback and result.choice != "lost"
    found = patches.cut(result.small_saliency, window)
    if not fallback and result.small_saliency.max() < THRESHOLD:
        found = np.zeros_like(found)
    levels = (in_frame > 0) * patches.means(found if send == "saliency" else soft_mask(found))
    peak = levels.max()
    if send != "saliency":
        levels /= max(peak, _FULL_COVER)
    if fallback and peak < _FULL_COVER:  # the scene fades in as the object leaves the array
        scene = bare_scene(patches.means(grey), outline)
        levels = np.maximum(levels, (1 - peak / _FULL_COVER) * scene)
    return in_frame * np.maximum(levels, BACKGROUND_LEVEL * outline)
