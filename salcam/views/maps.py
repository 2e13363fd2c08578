"""The views that show the map itself: ``overlay``, ``saliency`` and ``mask``."""

import cv2
import numpy as np

from salcam.core.result import Result
from salcam.views.highlight import outlined
from salcam.views.settings import ViewSettings

_HEAT_OPACITY = 0.45
_THIN = 0.35  # of the highlight's outline
_RAMP = np.linspace(8, 224, 256).astype(np.uint8)  # the colour map's ends are too dark
_HEAT = cv2.cvtColor(cv2.applyColorMap(_RAMP, cv2.COLORMAP_TURBO), cv2.COLOR_BGR2RGB)


def draw_overlay(result: Result, settings: ViewSettings) -> np.ndarray:
    """The frame under a heat map, with a thin outline where the mask ends."""
    rgb = result.frame.rgb
    heat = cv2.applyColorMap(cv2.convertScaleAbs(result.small_saliency, alpha=255), _HEAT)
    heat = cv2.resize(heat, rgb.shape[1::-1])
    cv2.addWeighted(rgb, 1 - _HEAT_OPACITY, heat, _HEAT_OPACITY, 0, dst=heat)
    thin = settings.model_copy(update={"outline_width": settings.outline_width * _THIN})
    return outlined(heat, result.small_saliency, thin, strength=0)


def draw_saliency(result: Result) -> np.ndarray:
    return cv2.convertScaleAbs(result.saliency, alpha=255)


def draw_mask(result: Result) -> np.ndarray:
    return result.mask.view(np.uint8) * np.uint8(255)
