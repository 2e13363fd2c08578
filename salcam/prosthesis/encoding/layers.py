"""The ``auto`` strategy: the subject, over other people, over the scene's faint edges."""

import math

import numpy as np

from salcam.core.masks import FRINGE
from salcam.core.result import Result
from salcam.prosthesis.encoding.features import EDGE_LEVEL, bare_scene, edges, soft_mask
from salcam.prosthesis.encoding.patches import Patches

_FEW, _MANY = 16, 100  # electrodes covered: a silhouette up to the one, full detail from the other
_FULL_COVER = 0.08  # a subject that covers this much of one patch is shown at full strength
_DARKEST = 0.375  # the level of the subject's darkest parts, which is above all of the scene
_CONTRAST = 0.33  # the levels that one standard deviation of the subject's brightness spans
_SHARPEN, _AROUND = 0.5, 5  # contrast with so many patches around is added, for eyes and strokes
_LEAST_SPREAD = 0.1  # of brightness; less is not stretched, or a blank card would show its noise
_MOST_SKEW = 0.3  # standard deviations by which white may lie above the usual one
_PEOPLE = 0.5  # the level of other people
_NEAR = 0.02  # other people take the place of the bare scene as they cover this share of the array


def layered(patches: Patches, result: Result, window: np.ndarray) -> np.ndarray:
    """One value in [0, 1] for each patch. It changes by degrees as the picture and its maps do."""
    in_frame = patches.in_frame(window)
    grey = patches.brightness(result.frame, window)
    mask = soft_mask(patches.cut(result.small_saliency, window))
    cover = patches.means(mask)
    shade = _shade(patches, grey, mask, cover, in_frame)
    # A small subject is raised to the strength of its mask, and a doubtful one no further.
    subject = cover * max(mask.max() / max(cover.max(), _FULL_COVER), 1)
    people = 0 * cover
    if result.small_people is not None and result.small_people.max() > FRINGE:
        everyone = patches.means(soft_mask(patches.cut(result.small_people, window)))
        people = np.maximum(everyone - cover, 0)

    outline = edges(patches, grey)
    levels = EDGE_LEVEL * outline
    absence = 1 - max((subject * in_frame).max(), (people * in_frame).mean() / _NEAR)
    if absence > 0 and result.choice != "lost":
        levels = np.maximum(levels, absence * bare_scene(patches.means(grey), outline))
    levels += people * (_PEOPLE - levels)
    return in_frame * (levels + subject * (shade - levels))


def _shade(
    patches: Patches, grey: np.ndarray, mask: np.ndarray, cover: np.ndarray, in_frame: np.ndarray
) -> np.ndarray | float:
    """The subject's level at each patch: full where it covers few, its contrast where many."""
    electrodes = float(cover @ in_frame)
    if electrodes <= _FEW:
        return 1
    weights = cover * in_frame / electrodes
    inside = grey * mask  # so that the background does not count at the rim
    own = patches.means(inside) / (cover + 1e-6)
    around = patches.means(inside, _AROUND) / (patches.means(mask, _AROUND) + 1e-6)
    own += _SHARPEN * (own - around)
    own -= own @ weights
    spread = np.sqrt(own**2 @ weights)
    unit = max(spread, _LEAST_SPREAD)
    own /= unit
    # Pale print on a dark card skews the tones upward, and needs room above their mean.
    white = spread / unit + min(max((own**2 * own) @ weights / 4, 0), _MOST_SKEW)
    detail = min(math.log(electrodes / _FEW, _MANY / _FEW), 1)
    return 1 - detail * np.clip(_CONTRAST * (white - own), 0, 1 - _DARKEST)
