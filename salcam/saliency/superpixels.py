"""SLIC superpixels (Achanta et al. 2012): k-means on colour and place, each centre kept local."""

import numpy as np

from salcam.core.jit import kernel
from salcam.saliency.maps import places

ITERATIONS = 4


def superpixels(lab: np.ndarray, count: int, compactness: float) -> np.ndarray:
    """Label a small square picture in true Lab units with about ``count`` connected regions.

    Labels are ``int32`` and run from 0 without gaps.
    """
    side, across = len(lab), round(count**0.5)
    # Scaled so that a plain Euclidean distance is SLIC's: one grid step costs `compactness`.
    scale = np.float32(across * compactness)
    planes = np.concatenate([lab.transpose(2, 0, 1), places(side).transpose(2, 0, 1) * scale])
    cell = np.arange(side, dtype=np.int32) * across // side
    labels = cell[:, None] * across + cell
    room = np.empty((across**2, 6), np.float32), np.empty((side, side), np.float32)
    _cluster(np.ascontiguousarray(planes), side / scale, side // across + 1, labels, *room)
    joined = np.full(side * side, -1, np.int32)
    _join(labels.ravel(), side, side**2 // (4 * across**2), joined, np.empty_like(joined))
    return joined.reshape(side, side)


@kernel
def _cluster(
    planes: np.ndarray,
    to_pixels: np.float32,
    reach: int,
    labels: np.ndarray,
    centres: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """k-means on five ``planes``, in which a centre claims pixels within ``reach`` alone."""
    side = len(labels)
    for _ in range(ITERATIONS):
        for k in range(len(centres)):
            for c in range(6):
                centres[k, c] = 0
        for y in range(side):
            for x in range(side):
                own, nearest[y, x] = np.uint32(labels[y, x]), 1e30
                centres[own, 5] += 1
                for c in range(5):
                    centres[own, c] += planes[c, y, x]
        for k in range(len(centres)):
            if not centres[k, 5]:
                continue
            for c in range(5):
                centres[k, c] /= centres[k, 5]
            column, row = int(centres[k, 3] * to_pixels), int(centres[k, 4] * to_pixels)
            left, right = max(column - reach, 0), min(column + reach + 1, side)
            for y in range(np.uint32(max(row - reach, 0)), np.uint32(min(row + reach + 1, side))):
                for x in range(np.uint32(left), np.uint32(right)):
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
