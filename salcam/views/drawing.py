"""Fitting pictures into panels, and the typeface of their labels."""

import functools

import cv2
import numpy as np
from PIL import ImageFont


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def fitted(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """Scale a picture to fit a box, keeping its shape."""
    scale = min(width / picture.shape[1], height / picture.shape[0])
    size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
    if scale < 0.5:  # plain interpolation would skip pixels, and fine detail would shimmer
        picture = cv2.resize(picture, (2 * size[0], 2 * size[1]))
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(picture, size)


def paste(picture: np.ndarray, panel: np.ndarray) -> None:
    """Copy a grey or RGB picture into the middle of an RGB panel."""
    height, width = picture.shape[:2]
    top, left = (panel.shape[0] - height) // 2, (panel.shape[1] - width) // 2
    rgb = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB) if picture.ndim == 2 else picture
    panel[top : top + height, left : left + width] = rgb
