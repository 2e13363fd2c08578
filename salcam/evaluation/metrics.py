"""The field's measures of one map against one true mask.

Maps are scored as benchmarks score them: in 8 bits, stretched to span [0, 1]. Each measure is then
a function of how many object and background pixels have each of the 256 values, so the pixels
are read only once. F1, IoU and the boundary measures instead take the mask that salcam shows.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.evaluation.boundary import boundary_measures

_BETA2 = 0.3
_EPS = np.spacing(1)


@dataclass(frozen=True)
class Measures:
    """One map's measures. A curve has a value for each threshold from 0 to 255."""

    mae: float
    adaptive_precision: float
    adaptive_recall: float
    f1: float
    s: float
    auc: float
    """NaN where the true mask is empty or full."""
    iou: float
    boundary_f: float
    edge_error_px: float
    """NaN where either mask has no edge."""
    area: float
    """Share of the picture that the mask covers."""
    precision: np.ndarray
    recall: np.ndarray
    e: np.ndarray


def measure(saliency: np.ndarray, truth: np.ndarray) -> Measures:
    """Score a ``float32`` map in [0, 1] against a ``bool`` mask of the same shape."""
    quadrants = _count_by_quadrant(cv2.convertScaleAbs(saliency, alpha=255), truth)
    counts = quadrants.sum(axis=0)
    values = np.arange(256) / 255
    low, high = values[np.flatnonzero(counts.sum(axis=0))[[0, -1]]]
    if high > low:
        values = np.clip((values - low) / (high - low), 0, 1)
    negatives, positives = counts.sum(axis=1)

    # Pixels of each kind that reach each threshold.
    false, true = (
        np.bincount((values * 255).astype(int), row, 256)[::-1].cumsum()[::-1] for row in counts
    )
    adaptive = counts[:, values >= min(2 * counts.sum(axis=0) @ values / truth.size, 1)].sum(axis=1)
    mask = saliency >= THRESHOLD
    lit, hits = np.count_nonzero(mask), np.count_nonzero(mask & truth)
    boundary_f, edge_error_px = boundary_measures(mask, truth)
    return Measures(
        mae=(counts[0] @ values + counts[1] @ (1 - values)) / truth.size,
        adaptive_precision=adaptive[1] / max(adaptive.sum(), 1),
        adaptive_recall=adaptive[1] / max(positives, 1),
        f1=2 * hits / (lit + positives) if lit + positives else 1.0,
        s=_s_measure(quadrants, values),
        auc=_auc(counts),
        iou=hits / (lit + positives - hits) if lit + positives else 1.0,
        boundary_f=boundary_f,
        edge_error_px=edge_error_px,
        area=lit / truth.size,
        precision=true / np.maximum(true + false, 1),
        recall=true / max(positives, 1),
        e=_e_measure(true, false, positives, negatives),
    )


def f_measure(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return (1 + _BETA2) * precision * recall / np.maximum(_BETA2 * precision + recall, _EPS)


def _count_by_quadrant(levels: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Pixel counts by [quadrant about the object's centroid, is object, level]."""
    labels = truth.view(np.uint8)
    moments = cv2.moments(labels)
    y, x = (round(moments[sum_] / max(moments["m00"], 1)) + 1 for sum_ in ("m01", "m10"))
    counts = np.zeros((4, 2, 256))
    for index, part in enumerate([np.s_[:y, :x], np.s_[:y, x:], np.s_[y:, :x], np.s_[y:, x:]]):
        if labels[part].size:
            planes = [labels[part], levels[part]]
            counts[index] = cv2.calcHist(planes, [0, 1], None, [2, 256], [0, 2, 0, 256])
    return counts


def _auc(counts: np.ndarray) -> float:
    """The chance that an object pixel is brighter than a background pixel; a tie counts half."""
    pairs = counts[0].sum() * counts[1].sum()
    return counts[1] @ (counts[0].cumsum() - counts[0] / 2) / pairs if pairs else np.nan


def _s_measure(quadrants: np.ndarray, values: np.ndarray) -> float:
    """The structure measure (Fan et al. 2017): half object likeness, half region likeness."""
    background, foreground = quadrants.sum(axis=0)
    pixels = quadrants.sum()
    if not background.any() or not foreground.any():
        return (foreground @ values + background @ (1 - values)) / pixels
    objects = _object_likeness(foreground, values) + _object_likeness(background, 1 - values)
    regions = sum(_region_likeness(counts, values) for counts in quadrants if counts.any())
    return max(0.0, (objects + regions) / (2 * pixels))


def _object_likeness(counts: np.ndarray, values: np.ndarray) -> float:
    """Object similarity (high mean, low spread) of these pixels, times their number."""
    pixels = counts.sum()
    mean = counts @ values / pixels
    deviation = np.sqrt(counts @ (values - mean) ** 2 / max(pixels - 1, 1))
    return pixels * 2 * mean / (mean**2 + 1 + deviation)


def _region_likeness(counts: np.ndarray, values: np.ndarray) -> float:
    """Structural similarity of map and mask in one quadrant, times its number of pixels."""
    pixels, either = counts.sum(), counts.sum(axis=0)
    x, y = (either / pixels) @ values, counts[1].sum() / pixels
    variances = either @ (values - x) ** 2 + pixels * y * (1 - y)
    covariance = (counts[1] * (1 - y) - counts[0] * y) @ (values - x)
    scale = (x**2 + y**2) * variances
    return pixels * (4 * x * y * covariance / scale if scale else 1)


def _e_measure(
    true: np.ndarray, false: np.ndarray, positives: float, negatives: float
) -> np.ndarray:
    """The enhanced-alignment measure (Fan et al. 2018) at each threshold."""
    pixels = positives + negatives
    if not positives or not negatives:
        return (true + negatives - false) / max(pixels - 1, 1)
    counts = np.array([[negatives - false, positives - true], [false, true]])  # [shown, is object]
    shown = np.array([0, 1])[:, None, None] - (true + false) / pixels
    real = np.array([0, 1])[:, None] - positives / pixels
    alignment = 2 * shown * real / (shown**2 + real**2)
    return (counts * (alignment + 1) ** 2 / 4).sum(axis=(0, 1)) / (pixels - 1)
