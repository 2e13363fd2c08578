"""From the dictionary stage's map to the mask that the refiner starts from."""

import cv2
import numpy as np

MIN_PIECE = 0.1
"""Pieces and holes under this share of the largest piece are removed."""


def initial_mask(saliency: np.ndarray) -> np.ndarray:
    """Threshold by Otsu, drop small pieces and fill small holes. ``float32``, 0 or 1."""
    grey = cv2.convertScaleAbs(saliency, alpha=255)
    _, binary = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(binary, connectivity=8)
    areas = stats[:, cv2.CC_STAT_AREA]
    smallest = MIN_PIECE * areas[1:].max(initial=0)
    kept = (areas >= smallest).take(np.asarray(pieces, np.int32)) & (pieces > 0)

    # Padding joins every gap that reaches the border into one, so that none is taken for a hole.
    gaps = np.pad(~kept, 1, constant_values=True).view(np.uint8)
    _, holes, stats, _ = cv2.connectedComponentsWithStats(gaps, connectivity=4)
    filled = stats[:, cv2.CC_STAT_AREA] < smallest
    filled[holes[0, 0]] = False
    return (kept | filled.take(np.asarray(holes, np.int32)[1:-1, 1:-1])).astype(np.float32)
