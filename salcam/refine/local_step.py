"""CascadePSP's local step with the built-in network: a large photo's edges, tile by tile."""

import itertools
import math

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.core.patch import Look, Patch
from salcam.core.resize import ANALYSIS_SIZE, Window, cropped, enlarge, window_around

SMALLEST_SIDE = 800
"""A photo whose longer side is less than this gains little from the step."""
_MOST_TILES = 64  # bounds the time: a longer outline gets larger tiles
_TILES_ACROSS = 7, 6, 5, 4, 3, 2
_OVERLAP = 0.2
_REACH = 3  # how far the edge may move, in pixels of the whole photo's map


def sharpened(saliency: np.ndarray, rgb: np.ndarray, look: Look) -> np.ndarray:
    """``saliency``, larger, with its outline found again in tiles of the photo."""
    lit = (saliency >= THRESHOLD).view(np.uint8)
    outline = cv2.morphologyEx(lit, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    if max(rgb.shape[:2]) < SMALLEST_SIDE or not outline.any():
        return saliency
    for across in _TILES_ACROSS:
        side = max(max(rgb.shape[:2]) / across, 1.25 * ANALYSIS_SIZE)
        tiles = [tile for tile in _tiles(rgb, side) if cropped(outline, tile).any()]
        if len(tiles) <= _MOST_TILES:
            break

    rough = Patch(saliency)
    width, height = (math.ceil(length * ANALYSIS_SIZE / side) for length in rgb.shape[1::-1])
    total, weights = np.zeros((2, height, width), np.float32)
    ramp = np.minimum(np.arange(ANALYSIS_SIZE) + 0.5, np.arange(ANALYSIS_SIZE)[::-1] + 0.5) ** 2
    centred = np.outer(ramp, ramp).astype(np.float32) / ramp.max() ** 2
    for tile in tiles:
        # The tile is looked through on whole pixels of the map, so that it is not drawn shifted.
        target, weight = cropped(total, tile), cropped(weights, tile)
        corner = np.rint(np.multiply(tile[:2], (width, height))) / (width, height)
        place = Window(*corner, *(corner + np.divide(target.shape[::-1], (width, height))))
        found = look(tile, rough=rough).patch
        trust = enlarge(centred, target)
        target += trust * found.over(place, target.shape[::-1])
        weight += trust

    size, disc = (
        (width, height),
        cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _REACH - 1,) * 2),
    )
    near = Patch(cv2.dilate(outline, disc).astype(np.float32)).over(Window(), size) * (weights > 0)
    refined = total / np.maximum(weights, 1e-12)
    return (near * refined + (1 - near) * rough.over(Window(), size)).clip(0, 1)


def _tiles(rgb: np.ndarray, side: float) -> list[Window]:
    """Overlapping squares that cover the photo."""
    centres = []
    for length in rgb.shape[1::-1]:
        count = 1 + max(0, math.ceil((length - side) / (side * (1 - _OVERLAP))))
        centres.append(np.linspace(side / 2, length - side / 2, count) / length)
    return [window_around(centre, side, rgb) for centre in itertools.product(*centres)]
