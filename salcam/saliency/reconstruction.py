"""Grey-scale opening and closing by reconstruction (Vincent 1993)."""

import cv2
import numpy as np

from salcam.jit import kernel


def open_by_reconstruction(image: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """Level the bright details of a ``uint8`` image that ``footprint`` does not fit into."""
    # A border of zeros, which can never rise, spares the kernel its bounds checks.
    marker, limit = (
        cv2.copyMakeBorder(plane, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
        for plane in (cv2.erode(image, footprint), image)
    )
    queue = np.empty(1 << marker.size.bit_length(), np.uint32)
    _reconstruct(marker.ravel(), limit.ravel(), marker.shape[1], queue, np.zeros(marker.size, bool))
    return marker[1:-1, 1:-1]


def close_by_reconstruction(image: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """Fill the dark details of a ``uint8`` image that ``footprint`` does not fit into."""
    return ~open_by_reconstruction(~image, footprint)


@kernel
def _reconstruct(
    marker: np.ndarray, limit: np.ndarray, width: int, queue: np.ndarray, queued: np.ndarray
) -> None:
    """Dilate ``marker`` under ``limit`` until it rests: two raster scans, then a ring queue."""
    first, last = width + 1, len(marker) - width - 1
    for p in range(first, last):
        above = max(marker[p - width - 1], marker[p - width], marker[p - width + 1])
        marker[p] = min(limit[p], max(above, marker[p], marker[p - 1]))

    ring, head, tail = len(queue) - 1, 0, 0
    for p in range(last - 1, first - 1, -1):
        below = max(marker[p + width - 1], marker[p + width], marker[p + width + 1])
        value = min(limit[p], max(below, marker[p], marker[p + 1]))
        marker[p] = value
        spreads = marker[p + 1] < min(value, limit[p + 1])
        for q in range(p + width - 1, p + width + 2):
            spreads |= marker[q] < min(value, limit[q])
        queue[tail], queued[p] = p, spreads
        tail += spreads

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
