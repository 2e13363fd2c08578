"""SLIC superpixels (Achanta et al. 2012): k-means on colour and place, each centre kept local."""

import cv2
import numpy as np

from salcam.core.jit import kernel
from salcam.saliency.maps import places, region_means

ITERATIONS = 4


def superpixels(lab: np.ndarray, count: int, compactness: float) -> np.ndarray:
    """Label a small square picture in true Lab units with about ``count`` connected regions.

    Labels are ``int32`` and run from 0 without gaps.
    """
    side, across = len(lab), round(count**0.5)
    # Scaled so that a plain Euclidean distance is SLIC's: one grid step costs `compactness`.
    to_pixels = side / (across * compactness)
    planes = np.stack(
        [*lab.transpose(2, 0, 1), *places(side).transpose(2, 0, 1) * (across * compactness)]
    )
    points = cv2.merge(list(planes))
    cell = np.arange(side, dtype=np.int32) * across // side
    labels = cell[:, None] * across + cell
    for _ in range(ITERATIONS):
        share, centres = region_means(labels, points, across**2)
        centres = centres[share > 0]
        middles = (centres[:, 3:] * to_pixels).astype(np.int32)
        reach = side // across + 1
        windows = np.hstack([middles - reach, middles + reach + 1]).clip(0, side).astype(np.uint32)
        _assign(planes, centres, windows, np.full((side, side), 1e30, np.float32), labels)
    joined = np.full(side * side, -1, np.int32)
    _join(labels.ravel(), side, side**2 // (4 * across**2), joined, np.empty_like(joined))
    return joined.reshape(side, side)


@kernel
def _assign(
    planes: np.ndarray,
    centres: np.ndarray,
    windows: np.ndarray,
    nearest: np.ndarray,
    labels: np.ndarray,
) -> None:
    for k in range(len(centres)):
        for y in range(windows[k, 1], windows[k, 3]):
            for x in range(windows[k, 0], windows[k, 2]):
                distance = np.float32(0)
                for c in range(5):
                    step = planes[c, y, x] - centres[k, c]
                    distance += step * step
                labels[y, x] = k if distance < nearest[y, x] else labels[y, x]
                nearest[y, x] = min(distance, nearest[y, x])


@kernel
def _join(
    labels: np.ndarray, width: int, smallest: int, joined: np.ndarray, piece: np.ndarray
) -> None:
    """Number the connected pieces; one under ``smallest`` pixels joins an earlier neighbour."""
    count = 0
    for seed in range(len(labels)):
        if joined[seed] >= 0:
            continue
        joined[seed], piece[0] = count, seed
        done, size = 0, 1
        while done < size:
            p = piece[done]
            done += 1
            x = p % width
            for q in (p - (x > 0), p + (x < width - 1), p - width, p + width):
                if 0 <= q < len(labels) and joined[q] < 0 and labels[q] == labels[seed]:
                    joined[q], piece[size] = count, q
                    size += 1
        if size >= smallest or seed == 0:
            count += 1
        else:
            neighbour = joined[seed - 1] if seed % width else joined[seed - width]
            for i in range(size):
                joined[piece[i]] = neighbour
