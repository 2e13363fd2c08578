"""The ``auto`` strategy: the subject, over other people, over the scene's faint edges."""

from typing import NamedTuple

import numpy as np

from salcam.core.result import Result
from salcam.prosthesis.encoding.features import EDGE_LEVEL, bare_scene, edges, soft_mask
from salcam.prosthesis.encoding.patches import Patches

_FEW, _MANY = 16, 200  # electrodes covered: a silhouette up to the one, full detail from the other
_FULL_COVER = 0.08  # a figure that covers this much of one patch is shown at full strength
_DARKEST = 0.375  # the level of the subject's darkest parts, which is above all of the scene
_WHITE = 0.5  # parts this many standard deviations over a figure's mean are at full level,
_CONTRAST = 0.3  # and each standard deviation below that takes off this much
_LEAST_SPREAD = 0.05  # of brightness; less is not stretched, or a blank card would show its noise
_PEOPLE = 0.5  # the highest level of other people


class _Figure(NamedTuple):
    """The subject, or the other people, at each electrode."""

    cover: np.ndarray
    shade: np.ndarray


def layered(patches: Patches, result: Result, window: np.ndarray) -> np.ndarray:
    """One value in [0, 1] for each patch. It changes by degrees as the picture and its maps do."""
    in_frame = patches.in_frame(window)
    grey = patches.brightness(result.frame.rgb, window)
    mask = soft_mask(patches.cut(result.small_saliency, window))
    figures = [_figure(patches, grey, mask, in_frame)]
    if result.small_people is not None:
        others = np.maximum(soft_mask(patches.cut(result.small_people, window)) - mask, 0)
        # Not enlarged as a small subject is: where the two maps disagree, slivers are left.
        cover, shade = _figure(patches, grey, others, in_frame, full_cover=1)
        figures.insert(0, _Figure(cover, _PEOPLE * (1 + shade) / 2))

    outline = edges(patches, grey)
    levels = EDGE_LEVEL * outline
    absence = 1 - max(float(figure.cover.max()) for figure in figures)
    if absence > 0 and result.choice != "lost":
        levels = np.maximum(levels, absence * bare_scene(patches.means(grey), outline))
    for cover, shade in figures:
        levels += cover * (shade - levels)
    return in_frame * levels


def _figure(
    patches: Patches,
    grey: np.ndarray,
    mask: np.ndarray,
    in_frame: np.ndarray,
    full_cover: float = _FULL_COVER,
) -> _Figure:
    cover = patches.means(mask) * (in_frame > 0)
    weights = cover * in_frame
    electrodes = float(weights.sum())
    shade = np.ones_like(cover)
    if electrodes > _FEW:
        own = patches.means(grey * mask) / (cover + 1e-6)  # without the background at its rim
        mean = own @ weights / electrodes
        spread = np.sqrt((own - mean) ** 2 @ weights / electrodes)
        darkness = _CONTRAST * (mean + _WHITE * spread - own) / max(spread, _LEAST_SPREAD)
        detail = min(np.log(electrodes / _FEW) / np.log(_MANY / _FEW), 1)
        shade -= detail * np.clip(darkness, 0, 1 - _DARKEST)
    # A small figure is raised to the strength of its mask, and a doubtful one no further.
    return _Figure(cover * max(mask.max() / max(cover.max(), full_cover), 1), shade)
