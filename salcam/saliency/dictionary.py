"""Saliency from a refined background dictionary (doi:10.1038/s41598-024-61105-3).

The superpixels on the picture's border are a dictionary of what background looks like; whatever
they cannot reconstruct is the object.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from salcam.core.frame import as_rgb
from salcam.core.resize import enlarge
from salcam.saliency.background import background_atoms
from salcam.saliency.maps import normalise, places, region_means, to_lab, working_picture
from salcam.saliency.residuals import cluster, dense_error, propagate, sparse_error
from salcam.saliency.settings import SaliencySettings
from salcam.saliency.superpixels import superpixels

SCALES = ((50, 20), (100, 20), (150, 20), (200, 20), (250, 25), (300, 25), (350, 30), (400, 30))
"""(superpixel count, compactness) of the papers' scales, whose first two have compactness 10."""
LIKELIHOOD_BINS = 60
FOCUS_SIGMA = 0.22
PLACE_WEIGHT = 0.2
"""Weight of x and y against the colours in a feature. The papers use 1, which scores lower."""


class Segmentation(NamedTuple):
    """A picture's N superpixels at one scale."""

    labels: np.ndarray
    pixels: np.ndarray
    """(H, W, 8): each pixel's R, G, B, stretched L, a, b, and weighted x, y."""
    features: np.ndarray
    """(N, 8): each superpixel's mean of those."""
    lab: np.ndarray
    """(N, 3): its colour in true Lab units."""
    place: np.ndarray
    """(N, 2): its centroid in [0, 1]²."""


def dictionary_saliency(rgb: np.ndarray) -> np.ndarray:
    """Saliency of a picture against its border: ``float32`` in [0, 1], at the picture's size."""
    rgb = as_rgb(rgb)
    return enlarge(dictionary_map(working_picture(rgb), SaliencySettings()), rgb)


def dictionary_map(rgb: np.ndarray, settings: SaliencySettings) -> np.ndarray:
    """The same, for a small square picture."""
    shape = rgb.shape[:2]
    if not cv2.meanStdDev(rgb)[1].any():  # blank: position alone would give errors
        return np.zeros(shape, np.float32)
    total = np.zeros((2, *shape), np.float32)
    total_weight = np.full(shape, 1e-9, np.float32)
    for labels, pixels, features, lab, place in segmentations(rgb, settings.scales):
        chosen = background_atoms(labels, lab, place, settings.dictionary_cut)
        errors = [normalise(f(features, features[chosen])) for f in (dense_error, sparse_error)]
        offset = pixels - features.take(labels, axis=0)
        weight = 1 / np.sqrt(np.einsum("yxc,yxc->yx", offset, offset) + 1e-8)
        total += weight * propagate(np.stack(errors), features, cluster(features)).take(labels, 1)
        total_weight += weight
    dense, sparse = (focus(error) for error in total / total_weight)
    return normalise(posterior(dense, sparse) + posterior(sparse, dense))


def segmentations(rgb: np.ndarray, scales: int) -> Iterator[Segmentation]:
    """A small square picture's superpixels at the first ``scales`` of ``SCALES``."""
    unit, span = to_lab(rgb)
    lab = unit * span
    pixels = cv2.merge([rgb * np.float32(1 / 255), unit, PLACE_WEIGHT * places(len(rgb))])
    for count, compactness in SCALES[:scales]:
        labels = superpixels(lab, count, compactness)
        _, features = region_means(labels, pixels, int(labels.max()) + 1)
        if len(features) > 1:  # a fine pattern can merge into a single superpixel
            colours, centroids = features[:, 3:6] * span, features[:, 6:] / PLACE_WEIGHT
            yield Segmentation(labels, pixels, features, colours, centroids)


def focus(error: np.ndarray) -> np.ndarray:
    """Weight a map by a Gaussian midway between its centre of mass and the picture's centre."""
    place = places(len(error))[0, :, 0]
    masses = (error.sum(axis) + 1e-9 for axis in (0, 1))
    middles = (place @ mass / mass.sum() / 2 + 0.25 for mass in masses)
    across, down = (np.exp(-np.square((place - at) / FOCUS_SIGMA) / 2) for at in middles)
    return normalise(error * down[:, None] * across)


def posterior(prior: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Bayes' rule, with the likelihoods of ``evidence`` above and below the mean of ``prior``."""
    bins = np.minimum((evidence * LIKELIHOOD_BINS).astype(np.intp), LIKELIHOOD_BINS - 1)
    tally = np.bincount((2 * bins + (prior > prior.mean())).ravel(), minlength=2 * LIKELIHOOD_BINS)
    counts = tally.reshape(-1, 2).T
    background, figure = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).astype("f4")
    support = prior * figure.take(bins)
    return support / (support + (1 - prior) * background.take(bins) + 1e-12)
