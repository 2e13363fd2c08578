"""How near a mask's edge lies to the true mask's edge."""

import math

import cv2
import numpy as np

_TOLERANCE = 0.008  # of the picture's diagonal, as in the DAVIS benchmark


def boundary_measures(mask: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Boundary F (Perazzi et al. 2016) and the mean edge error in pixels, of two ``bool`` masks.

    The error is NaN where either mask has no edge.
    """
    found, true = _edge(mask), _edge(truth)
    if not found.any() or not true.any():
        return float(found.any() == true.any()), math.nan
    x, y, width, height = cv2.boundingRect((found | true).view(np.uint8))
    found, true = (edge[y : y + height, x : x + width] for edge in (found, true))
    errors = _distance_to(true)[found], _distance_to(found)[true]
    tolerance = math.ceil(_TOLERANCE * math.hypot(*truth.shape))
    precision, recall = (float(np.mean(error <= tolerance + 1e-3)) for error in errors)
    f = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return f, float(errors[0].mean() + errors[1].mean()) / 2


def _edge(mask: np.ndarray) -> np.ndarray:
    """Pixels that differ from their neighbour to the right, below, or below right."""
    padded = np.pad(mask, ((0, 1), (0, 1)), "edge")
    return (mask != padded[:-1, 1:]) | (mask != padded[1:, :-1]) | (mask != padded[1:, 1:])


def _distance_to(edge: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~edge).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
