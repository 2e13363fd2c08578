"""Grey-scale opening and closing by reconstruction (after Vincent 1993)."""

import cv2
import numpy as np

from salcam.core.jit import kernel


def open_by_reconstruction(image: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """Remove the bright details of a ``uint8`` image that ``footprint`` does not fit into."""
    # A border of zeros, which never changes, lets the kernels skip bounds checks.
    marker, limit = (
        cv2.copyMakeBorder(plane, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
        for plane in (cv2.erode(image, footprint), image)
    )
    # Sweeps down, right, up and left do nearly all the work, a whole row at a time.
    for _ in range(4):
        _sweep_down(marker, limit)
        marker, limit = (cv2.rotate(plane, cv2.ROTATE_90_CLOCKWISE) for plane in (marker, limit))
    grown = cv2.min(cv2.dilate(marker, np.ones((3, 3))), limit)
    queued = (grown > marker).ravel()
    seeds = np.flatnonzero(queued)
    queue = np.empty(1 << marker.size.bit_length(), np.int32)
    queue[: len(seeds)] = seeds
    _flood(grown.ravel(), limit.ravel(), marker.shape[1], queue, len(seeds), queued)
    return grown[1:-1, 1:-1]


def close_by_reconstruction(image: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """Fill the dark details of a ``uint8`` image that ``footprint`` does not fit into."""
    return ~open_by_reconstruction(~image, footprint)


@kernel
def _sweep_down(marker: np.ndarray, limit: np.ndarray) -> None:
    for y in range(1, len(marker) - 1):
        above, row, ceiling = marker[y - 1], marker[y, 1:], limit[y, 1:]
        for x in range(len(row) - 1):
            row[x] = min(ceiling[x], max(max(row[x], above[x]), max(above[x + 1], above[x + 2])))


@kernel
def _flood(
    marker: np.ndarray,
    limit: np.ndarray,
    width: int,
    queue: np.ndarray,
    tail: int,
    queued: np.ndarray,
) -> None:
    """Dilate ``marker`` under ``limit`` until stable, from the pixels in a ring ``queue``."""
    ring, head = len(queue) - 1, 0
    while head != tail:
        p = queue[head]
        head, queued[p] = (head + 1) & ring, False
        for row in range(p - width, p + width + 1, width):
            for q in range(row - 1, row + 2):
                value = min(marker[p], limit[q])
                if marker[q] < value:
                    marker[q] = value
                    if not queued[q]:
                        queue[tail], queued[q] = q, True
                        tail = (tail + 1) & ring
