"""Finds a spot of a colour unlike all the rest of the picture, which may be a far object."""

import cv2
import numpy as np

_LEAST_DEVIATIONS = 7  # from the picture's mean colour, by Mahalanobis distance
_NOISE = 6.0  # in 8-bit levels: less spread than this counts as this much


def pop_out(rgb: np.ndarray) -> tuple[float, float] | None:
    """The spot's place as shares of the picture's width and height; None if there is none."""
    colours = np.array(cv2.split(cv2.blur(rgb, (3, 3))), np.float32).reshape(3, -1)
    colours -= colours.mean(axis=1, keepdims=True)
    spread = colours @ colours.T / colours.shape[1] + _NOISE**2 * np.eye(3, dtype=np.float32)
    squared = (np.linalg.inv(spread) @ colours * colours).sum(axis=0)
    if squared.max() < _LEAST_DEVIATIONS**2:
        return None
    y, x = divmod(int(squared.argmax()), rgb.shape[1])
    return (x + 0.5) / rgb.shape[1], (y + 0.5) / rgb.shape[0]
