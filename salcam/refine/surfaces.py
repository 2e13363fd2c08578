"""Puts out what the network lit, where that is only a piece of wall, floor or road.

A plain shape is an object, and so the network sometimes takes a bay of wall between a post and the
floor for one. What tells them apart is that a surface runs on out of the picture.
"""

import cv2
import numpy as np

from salcam.core.masks import FRINGE, suppress
from salcam.core.resize import shrink

_SIDE = 128
PLAIN_RANGE = 12
"""A pixel is plain if no channel varies more than this among it and its neighbours."""
SURFACE_CONDUCTIVITY = 1.3
"""A plain region is a surface if its length along the border is over this times √area."""
SURFACE_SHARE = 0.6
"""A lit piece goes if more than this share of it lies on surfaces."""
SLIVER_DEPTH = 0.035
"""So does one that, on average, reaches less far in from the border than this share of the side."""


def drop_surfaces(saliency: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """Return ``saliency`` without the pieces that are bare surface in ``rgb``."""
    lit = shrink(saliency, _SIDE) >= FRINGE
    pieces, area, border = _regions(lit)
    spread = cv2.morphologyEx(shrink(rgb, _SIDE), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    plain = cv2.inRange(spread, (0,) * 3, (PLAIN_RANGE,) * 3) > 0
    patches, patch_area, patch_border = _regions(plain)
    surface = (patch_border > SURFACE_CONDUCTIVITY * np.sqrt(patch_area)).take(patches)
    covered = np.bincount(pieces[surface], minlength=len(area))
    bare = (covered > SURFACE_SHARE * area) | (area < SLIVER_DEPTH * _SIDE * border)
    bare[0] = False
    return suppress(saliency, bare.take(pieces), lit) if bare.any() else saliency


def _regions(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Connected regions' labels, areas and lengths along the border; label 0 is the rest."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    edge = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    return labels, np.bincount(labels.ravel()), np.bincount(edge[edge > 0], minlength=count)
