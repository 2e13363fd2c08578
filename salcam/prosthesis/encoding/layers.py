"""The ``auto`` strategy: the subject, over other people, over a faint scene."""

import math

import cv2
import numpy as np

from salcam.core.masks import FRINGE
from salcam.core.result import Result
from salcam.prosthesis.encoding.features import BACKGROUND_LEVEL, bare_scene, edges, soft_mask
from salcam.prosthesis.encoding.patches import Patches

_FEW, _MANY = 16, 100  # electrodes covered: a silhouette up to the one, full detail from the other
_FULL_COVER = 0.08  # a subject that covers this much of one patch is shown at full strength
_DARKEST = 0.375  # the level of the subject's darkest parts, which is above all of the scene
_RIM = 0.625  # and that of the darkest parts of its rim, which is above other people
_CONTRAST = 0.28  # the levels that one standard deviation of the subject's brightness spans
_SHARPEN, _AROUND = 1.2, 5  # contrast with so many patches around is added, for eyes and strokes
_LEAST_SPREAD = 0.1  # of brightness; less is not stretched, or a blank card would show its noise
_MOST_SKEW = 0.3  # standard deviations by which white may lie above the usual one
_PEOPLE = 0.5  # the level of other people beside a silhouette; beside full detail, its darkest
_NEAR = 0.02  # other people take the place of the bare scene as they cover this share of the array
_COARSE, _DENSE = 64, 256  # electrodes: the scene's edges up to one, its brightness from the other
_SCENE_GAIN, _SCENE_MEAN = 0.4, 0.2  # of that brightness, and the most that its levels may average
_SCENE_SHARPEN = 1.5


def layered(patches: Patches, result: Result, window: np.ndarray) -> np.ndarray:
    """One value in [0, 1] for each patch. It changes by degrees as the picture and its maps do."""
    in_frame = patches.in_frame(window)
    grey = patches.brightness(result.frame, window)
    mask = soft_mask(patches.cut(result.small_saliency, window))
    cover = patches.means(mask)
    detail = _between(float(cover @ in_frame), _FEW, _MANY)
    shade = 1 - detail * _shadow(patches, grey, mask, cover, in_frame) if detail else 1
    # A small subject is raised to the strength of its mask, and a doubtful one no further.
    subject = cover * max(mask.max() / max(cover.max(), _FULL_COVER), 1)
    people, figures = 0 * cover, mask
    if result.small_people is not None and result.small_people.max() > FRINGE:
        everyone = soft_mask(patches.cut(result.small_people, window))
        people, figures = np.maximum(patches.means(everyone) - cover, 0), cv2.max(mask, everyone)

    absence = 1 - max((subject * in_frame).max(), (people * in_frame).mean() / _NEAR)
    levels = _scene(patches, grey, figures, in_frame, 0 if result.choice == "lost" else absence)
    levels += people * (_PEOPLE + detail * (_DARKEST - _PEOPLE) - levels)
    return in_frame * (levels + subject * (shade - levels))


def _between(electrodes: float, few: int, many: int) -> float:
    """From 0 at ``few`` to 1 at ``many``, in equal steps for each doubling."""
    return min(math.log(max(electrodes / few, 1), many / few), 1)


def _scene(
    patches: Patches, grey: np.ndarray, figures: np.ndarray, in_frame: np.ndarray, absence: float
) -> np.ndarray:
    """Faint edges on a coarse array. On a dense one, faint and sharpened brightness.

    It brightens with the ``absence`` of figures, from 0 to 1.
    """
    dense = _between(len(in_frame), _COARSE, _DENSE)
    outline = edges(patches, grey) if dense < 1 or absence > 0 else np.zeros_like(in_frame)
    levels = (1 - dense) * BACKGROUND_LEVEL * outline
    if not dense and absence <= 0:
        return levels
    own = patches.means(grey)
    if dense:
        mean = own @ in_frame / max(in_frame.sum(), 1)
        gain = min(_SCENE_GAIN, _SCENE_MEAN / max(mean, 1e-3))  # or a pale room would be blank
        sharp = own + _SCENE_SHARPEN * (own - patches.means(grey, 3))
        apart = np.maximum(1 - 3 * patches.means(figures, 3), 0)  # a dark gap rings each figure
        levels += dense * apart * np.clip(gain * sharp, 0, BACKGROUND_LEVEL)
    if absence > 0:
        levels = np.maximum(levels, absence * bare_scene(own, outline))
    return levels


def _shadow(
    patches: Patches, grey: np.ndarray, mask: np.ndarray, cover: np.ndarray, in_frame: np.ndarray
) -> np.ndarray:
    """How far each patch of the subject lies under full level, to show its contrast."""
    weights = cover * in_frame / (cover @ in_frame)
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
    # A lighter rim lets a dark subject keep its outline against whatever it touches.
    interior = np.maximum(3 * patches.means(mask, 3) - 2, 0)
    darkest = _RIM + interior * (_DARKEST - _RIM)
    return np.clip(_CONTRAST * (white - own), 0, 1 - darkest)
