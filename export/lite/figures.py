"""Random shapes, which are objects, and random repeating patterns, which are not."""

import string

import cv2
import numpy as np

from salcam.core.resize import ANALYSIS_SIZE as SIDE


def random_shape(rng: np.random.Generator) -> np.ndarray:
    """The ``uint8`` mask of a box, an ellipse, a polygon or a letter that lies inside the view."""
    stamp = np.zeros((SIDE, SIDE), np.uint8)
    middle, kind = SIDE // 2, rng.integers(4)
    if kind == 0:
        stamp[:] = 255
    elif kind == 1:
        cv2.circle(stamp, (middle, middle), middle - 1, 255, cv2.FILLED)
    elif kind == 2:
        angles = np.linspace(0, 2 * np.pi, rng.integers(3, 11), endpoint=False) + rng.random()
        corners = np.column_stack([np.cos(angles), np.sin(angles)])
        corners *= rng.uniform(0.5, 1, (len(angles), 1))
        cv2.fillPoly(stamp, [(middle * (1 + corners)).astype(np.int32)], 255)
    else:
        letter = rng.choice(list(string.ascii_uppercase + string.digits))
        cv2.putText(stamp, letter, (30, 225), cv2.FONT_HERSHEY_SIMPLEX, 9, 255, 8)
        stamp = np.asarray(cv2.dilate(stamp, np.ones((rng.integers(10, 36),) * 2)), np.uint8)

    size = np.exp(rng.uniform(np.log(0.09), np.log(0.85)) + rng.normal(0, 0.25, 2)).clip(0, 0.9)
    centre = SIDE * rng.uniform(size / 2, 1 - size / 2)
    angle = rng.normal(0, 0.4) * (rng.random() < 0.3)
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * size
    matrix = np.column_stack([linear, centre - linear.sum(axis=1) * middle])
    return cv2.warpAffine(stamp, matrix, (SIDE, SIDE))


def random_pattern(rng: np.random.Generator) -> np.ndarray:
    """Stripes, tiles or checks over the whole view, as ``bool``; some recede like a floor."""
    y, x = np.mgrid[:SIDE, :SIDE] + 0.5
    if rng.random() < 0.35:
        depth = 1 + rng.uniform(0.5, 3) * y / SIDE
        x, y = 2 * (x - SIDE / 2) / depth, 2 * y / depth
    angle = rng.integers(2) * np.pi / 2 + rng.normal(0, 0.5) * (rng.random() < 0.4)
    period = max(2, round(np.exp(rng.uniform(0.3, 4))))
    duty = 0.5 if period < 8 or rng.random() < 0.5 else rng.uniform(0.05, 0.3)
    one, other = (
        (x * np.cos(a) + y * np.sin(a)) / period % 1 < duty for a in (angle, angle + np.pi / 2)
    )
    return (one, one | other, one ^ other)[rng.integers(3)]
