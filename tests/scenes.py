"""Pictures and clips whose true masks are known."""

import cv2
import numpy as np
from skimage import data

HEIGHT, WIDTH = 240, 320


def ground(width=WIDTH):
    """Gravel, tinted like earth: texture for the flow, but no object."""
    grey = np.tile(cv2.GaussianBlur(data.gravel(), (0, 0), 1.5), (1, 4))[:HEIGHT, :width]
    return (grey[..., None] * [0.45, 0.42, 0.35] + 60).astype(np.uint8)


def with_ball(picture, x, y=120, radius=36, colour=(225, 40, 30)):
    """The picture with a patterned ball on it, and the ball's mask."""
    rows, columns = np.ogrid[: picture.shape[0], : picture.shape[1]]
    mask = np.hypot(columns - x, rows - y) <= radius
    shade = 0.8 + 0.2 * np.sin((columns - x) / 4) * np.sin((rows - y) / 5)
    return np.where(mask[..., None], shade[..., None] * colour, picture).astype(np.uint8), mask


def iou(one, other):
    return (one & other).sum() / (one | other).sum()
