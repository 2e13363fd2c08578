"""Turns the network's chance of "a person is here" into a map of whole people."""

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD

WEAK, STRONG = 0.2, 0.8


def whole_people(chance: np.ndarray) -> np.ndarray:
    """Hysteresis: a region over ``WEAK`` is a person if any of it is over ``STRONG``.

    The network is sure of a face and unsure of a dark coat, and it is unsure of a chair too.
    """
    if chance.max() < STRONG:
        return np.zeros_like(chance)
    count, labels = cv2.connectedComponents((chance >= WEAK).view(np.uint8))
    regions = np.asarray(labels, np.int32)
    is_person = np.zeros(count, np.uint8)
    is_person[regions[chance >= STRONG]] = 1
    with_rim = cv2.dilate(is_person.take(regions), np.ones((3, 3)))
    rising, above = chance / WEAK, 1 + (chance - WEAK) / (1 - WEAK)  # WEAK becomes the threshold
    return (THRESHOLD * np.minimum(rising, above)).clip(0, 1) * with_rim
