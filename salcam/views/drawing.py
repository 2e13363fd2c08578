"""Fitting pictures into panels, and the typeface of their labels."""

import functools

import cv2
import numpy as np
from PIL import ImageFont

from salcam.frame import fitted_size


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def fitted(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """Scale a picture to fit a box, keeping its shape."""
    size = fitted_size(picture, width, height)
    if 2 * max(size) < max(picture.shape[:2]):  # skipping pixels would make fine detail shimmer
        picture = cv2.resize(picture, (2 * size[0], 2 * size[1]))
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(picture, size)


def paste(picture: np.ndarray, panel: np.ndarray) -> None:
    """Copy a grey or RGB picture into the middle of an RGB panel."""
    height, width = picture.shape[:2]
    top, left = (panel.shape[0] - height) // 2, (panel.shape[1] - width) // 2
    rgb = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB) if picture.ndim == 2 else picture
    panel[top : top + height, left : left + width] = rgb
