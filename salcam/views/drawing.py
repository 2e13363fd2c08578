"""Pasting pictures into panels, and the typeface of their labels."""

import functools

import cv2
import numpy as np
from PIL import ImageFont


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def paste(picture: np.ndarray, panel: np.ndarray) -> None:
    """Copy a grey or RGB picture into the middle of an RGB panel."""
    height, width = picture.shape[:2]
    top, left = (panel.shape[0] - height) // 2, (panel.shape[1] - width) // 2
    rgb = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB) if picture.ndim == 2 else picture
    panel[top : top + height, left : left + width] = rgb
