"""Colour-histogram clustering saliency (Joseph and Olugbara 2021, doi:10.3390/jimaging7090187).

The main departure: a region's distance from the centre is the mean over its pixels, not its
centroid's. A background that surrounds the object has its centroid in the middle, and would light
up. docs/methods.md lists the others.
"""

import functools

import cv2
import numpy as np

from salcam.core.frame import as_rgb
from salcam.core.resize import enlarge
from salcam.saliency.maps import distances, normalise, places, region_means, to_lab, working_picture
from salcam.saliency.otsu import otsu_levels
from salcam.saliency.reconstruction import close_by_reconstruction, open_by_reconstruction

LEVELS = 8
CENTRE_ALPHA = 0.45
SPECK_RADIUS = 0.035
"""Of the side: specks and holes that a disc of this radius does not fit into are removed."""
TOP_QUANTILE = 0.98
"""The quantile of the map that is stretched to 1."""
GAMMA = 1.5


def histogram_saliency(rgb: np.ndarray) -> np.ndarray:
    """Saliency of a picture by colour contrast: ``float32`` in [0, 1], at the picture's size."""
    rgb = as_rgb(rgb)
    return enlarge(histogram_map(working_picture(rgb)), rgb)


def histogram_map(rgb: np.ndarray, levels: np.ndarray | None = None) -> np.ndarray:
    """The same, for a small square picture, and perhaps its ``colour_levels``."""
    regions = colour_regions(rgb, colour_levels(rgb) if levels is None else levels)
    weight, colour = region_means(regions, to_lab(rgb)[0], LEVELS**3)
    _, place = region_means(regions, _places_and_radii(len(rgb)), LEVELS**3)
    used = weight > 0
    score = np.zeros(LEVELS**3, np.uint8)
    contrast = spatial_contrast(weight[used], colour[used], place[used, :2])
    score[used] = np.rint(255 * normalise(contrast * np.exp(-place[used, 2] / CENTRE_ALPHA**2)))
    return clean(score.take(regions))


@functools.cache
def _places_and_radii(side: int) -> np.ndarray:
    return np.dstack([places(side), np.linalg.norm(places(side) - 0.5, axis=2)])


def colour_levels(rgb: np.ndarray) -> np.ndarray:
    """The look-up table that cuts each channel by multi-level Otsu. Three levels name a region."""
    tables = [
        otsu_levels(cv2.calcHist([rgb], [channel], None, [256], [0, 256]).ravel(), LEVELS)
        for channel in range(3)
    ]
    return np.dstack(tables)


def colour_regions(rgb: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Each pixel's region of 512, as ``int32``."""
    red, green, blue = cv2.split(cv2.LUT(rgb, levels))
    return (red * np.uint8(LEVELS) + green).astype(np.int32) * LEVELS + blue


def spatial_contrast(weight: np.ndarray, colour: np.ndarray, centroid: np.ndarray) -> np.ndarray:
    """SCᵢ = Wᵢ·CCᵢ + Σⱼ Wⱼ (CCᵢ + 0.05)/(CCⱼ + 0.05) exp(−‖pᵢ − pⱼ‖), CCᵢ = Σⱼ Wⱼ ‖cᵢ − cⱼ‖."""
    contrast = distances(colour) @ weight
    nearness = np.exp(-distances(centroid))
    return weight * contrast + (contrast + 0.05) * (nearness @ (weight / (contrast + 0.05)))


def clean(score: np.ndarray) -> np.ndarray:
    """Remove specks and holes from a ``uint8`` map, then stretch the values above its mean."""
    disc = cv2.getStructuringElement(
        cv2.MORPH_ELLIPSE, (2 * round(SPECK_RADIUS * len(score)) + 1,) * 2
    )
    score = close_by_reconstruction(open_by_reconstruction(score, disc), disc)
    share = cv2.calcHist([score], [0], None, [256], [0, 256]).ravel() / score.size
    values = np.arange(256, dtype=np.float32)
    mean = share @ values
    top = values[np.searchsorted(share.cumsum(), TOP_QUANTILE)]
    # An object under 2% of the picture lies wholly above that quantile: it gets full brightness.
    table = np.clip((values - mean) / max(top - mean, 1), 0, 1) ** GAMMA
    return cv2.LUT(score, table.astype(np.float32))
