"""The views that show the map itself: ``overlay``, ``saliency`` and ``mask``."""

import cv2
import numpy as np

from salcam.core.resize import Window, magnified
from salcam.core.result import Result
from salcam.views.outline import Outline, on_grid, paint
from salcam.views.settings import ViewSettings

_HEAT_OPACITY = 0.45
_OUTLINE_SCALE = 0.35  # of the highlight's outline width
# Turbo without its ends, which are too dark. OpenCV 5 would read a 1-D array as a row.
_RAMP = np.linspace(8, 224, 256).astype(np.uint8).reshape(256, 1)
_HEAT = cv2.cvtColor(cv2.applyColorMap(_RAMP, cv2.COLORMAP_TURBO), cv2.COLOR_BGR2RGB)


def draw_overlay(result: Result, settings: ViewSettings) -> np.ndarray:
    """The frame under a heat map, with a thin outline where the mask ends."""
    rgb = result.frame.rgb
    heat = cv2.applyColorMap(cv2.convertScaleAbs(result.small_saliency, alpha=255), _HEAT)
    heat = magnified(heat, Window(), rgb.shape[1::-1])
    cv2.addWeighted(rgb, 1 - _HEAT_OPACITY, heat, _HEAT_OPACITY, 0, dst=heat)
    width = settings.outline_width * _OUTLINE_SCALE
    outline = Outline(width, settings.outline_colour, settings.background_colour)
    paint(heat, heat, on_grid(result.small_saliency, Window(), heat), outline)
    return heat


def draw_saliency(result: Result) -> np.ndarray:
    """The map as ``uint8`` grey, at the frame's size."""
    return cv2.convertScaleAbs(result.saliency, alpha=255)


def draw_mask(result: Result) -> np.ndarray:
    """255 on the subject and 0 elsewhere, at the frame's size."""
    return result.mask.view(np.uint8) * np.uint8(255)
