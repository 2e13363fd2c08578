"""The separate things in view, as pieces of a map."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD
from salcam.core.resize import Window, enlarge

Kind = Literal["person", "object"]
MOST_OBJECTS = 32
"""Of more pieces than this, a map's largest count."""
_LEAST_AREA = 0.0002  # of the picture: a smaller piece counts only if it is the largest


@dataclass(frozen=True, eq=False)
class SceneObject:
    """One thing in view. Places are shares of the picture's width and height, from its top left.

    Attributes
    ----------
    id : int
        Stays the same from frame to frame, and is never given to another thing of the stream.
    kind : "person" or "object"
    is_subject : bool
        Whether it is part of ``result.mask``.
    box : (left, top, right, bottom)
    centre : (x, y)
        The mask's centroid.
    area : float
        The share of the picture that it covers.
    mask : ndarray, bool, shape (H, W)
        True on the thing, at the frame's size. Made when first read.
    """

    id: int
    kind: Kind
    is_subject: bool
    small_mask: np.ndarray = field(repr=False)
    """``bool``, over the whole frame, at the size of the map that it is a piece of."""
    source: np.ndarray = field(repr=False)
    """That map."""
    rgb: np.ndarray = field(repr=False)
    """The frame."""

    @cached_property
    def box(self) -> Window:
        x, y, across, down = cv2.boundingRect(self.small_mask.view(np.uint8))
        height, width = self.small_mask.shape
        return Window(x / width, y / height, (x + across) / width, (y + down) / height)

    @cached_property
    def centre(self) -> tuple[float, float]:
        moments = cv2.moments(self.small_mask.view(np.uint8))
        height, width = self.small_mask.shape
        x, y = (moments[name] / moments["m00"] + 0.5 for name in ("m10", "m01"))
        return x / width, y / height

    @cached_property
    def area(self) -> float:
        return np.count_nonzero(self.small_mask) / self.small_mask.size

    @cached_property
    def mask(self) -> np.ndarray:
        with_rim = cv2.dilate(self.small_mask.view(np.uint8), np.ones((3, 3)))
        return enlarge(self.source * with_rim, self.rgb) >= THRESHOLD


def pieces(mask: np.ndarray) -> list[np.ndarray]:
    """The connected parts of a ``bool`` mask, largest first, without the specks."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    order = np.argsort(-areas, kind="stable")[:MOST_OBJECTS].tolist()
    least = min(_LEAST_AREA * mask.size, areas.max(initial=0))
    return [labels == index + 1 for index in order if areas[index] >= least]


def find_objects(rgb: np.ndarray, subject: np.ndarray) -> list[SceneObject]:
    """The pieces of the subject's map, numbered from 1."""
    found = enumerate(pieces(subject >= THRESHOLD), 1)
    return [SceneObject(number, "object", True, mask, subject, rgb) for number, mask in found]
