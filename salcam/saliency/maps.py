"""What the two methods share: their working size, colour space and sums over regions."""

import functools

import cv2
import numpy as np

from salcam.core.jit import kernel
from salcam.core.resize import shrink

SIZE = 128
"""Side of the square on which the classical stages work when their own map is wanted."""

_MIN_SPAN = 20  # in 8-bit steps: a nearly grey picture's colour noise is not stretched


def working_picture(rgb: np.ndarray) -> np.ndarray:
    """A picture of any size, squeezed to ``SIZE``."""
    return shrink(shrink(rgb), SIZE)


@functools.cache
def places(side: int) -> np.ndarray:
    """Each pixel's (x, y) in [0, 1]², in a square picture."""
    return np.dstack(np.meshgrid(*[(np.arange(side, dtype=np.float32) + 0.5) / side] * 2))


def to_lab(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """CIELAB with each channel stretched to [0, 1], and what each channel spans in Lab units."""
    planes = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))
    low, high = np.array([cv2.minMaxLoc(plane)[:2] for plane in planes], np.float32).T
    span = np.maximum(high - low, _MIN_SPAN)
    unit = cv2.merge([(plane - low[c]) / span[c] for c, plane in enumerate(planes)])
    return unit, span * np.array([100 / 255, 1, 1], np.float32)


def normalise(values: np.ndarray) -> np.ndarray:
    """Stretch to [0, 1] as ``float32``. Values that differ only by rounding become all 0."""
    low, high = float(values.min()), float(values.max())
    if high - low < 1e-7:
        return np.zeros(values.shape, np.float32)
    return np.minimum((values - low) / (high - low), 1, dtype=np.float32)


def region_means(labels: np.ndarray, values: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """Each of ``count`` regions' share of the pixels, and its mean of ``values`` (H, W, C)."""
    sums = np.zeros((count, values.shape[2] + 1))
    _add_up(labels.ravel(), values.reshape(labels.size, -1), sums)
    means = sums[:, 1:] / np.maximum(sums[:, :1], 1)
    return (sums[:, 0] / labels.size).astype(np.float32), means.astype(np.float32)


def distances(points: np.ndarray) -> np.ndarray:
    """Euclidean distances between all rows of ``points``, as ``float32``."""
    exact = points.astype(float)  # the difference below would lose near points in float32
    products = exact @ exact.T
    lengths = products.diagonal()
    return np.sqrt(np.abs(lengths + lengths[:, None] - 2 * products), dtype=np.float32)


@kernel
def _add_up(labels: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for p in range(len(labels)):
        sums[labels[p], 0] += 1
        for c in range(values.shape[1]):
            sums[labels[p], c + 1] += values[p, c]
