"""The separate things in view, as pieces of a map."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD, box_of, centroid, innermost_point
from salcam.core.resize import Window, averaged, enlarge, shrink

type Kind = Literal["person", "object"]
MOST_OBJECTS = 32
"""Of more pieces than this, a map's largest count."""
_COARSE = 48  # the side at which maps are compared
_MOSTLY = 0.6
_PERSON = 0.72  # a person's mean on the people's map, which spills weakly over what they hold
_RIM = 0.012  # of the side: by which two maps of one thing may differ
_BYSTANDER = 0.008  # of the picture: what is left of a piece beside the subject, to be a thing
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
    point : (x, y)
        The place furthest inside it, which is where to choose it.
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
        return box_of(self.small_mask)

    @cached_property
    def point(self) -> tuple[float, float]:
        return innermost_point(self.small_mask)

    @cached_property
    def centre(self) -> tuple[float, float]:
        return centroid(self.small_mask)

    @cached_property
    def area(self) -> float:
        return float(np.count_nonzero(self.small_mask) / self.small_mask.size)

    @cached_property
    def mask(self) -> np.ndarray:
        with_rim = cv2.dilate(self.small_mask.view(np.uint8), np.ones((3, 3)))
        return enlarge(self.source * with_rim, self.rgb) >= THRESHOLD


def pieces(mask: np.ndarray) -> list[np.ndarray]:
    """The connected parts of a ``bool`` mask, largest first, without the specks."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    if count <= 2:
        return [mask] * (count - 1)
    areas = np.bincount(labels[mask])[1:]  # OpenCV's own statistics take five times as long
    order = np.argsort(-areas, kind="stable")[:MOST_OBJECTS].tolist()
    least = min(_LEAST_AREA * mask.size, areas.max())
    return [labels == index + 1 for index in order if areas[index] >= least]


def find_objects(
    rgb: np.ndarray,
    subject: np.ndarray,
    people: np.ndarray | None = None,
    others: np.ndarray | None = None,
    chosen: bool = False,
) -> list[SceneObject]:
    """The pieces of the subject's map, then of people's, then of the others', numbered from 1.

    A piece that repeats earlier ones is left out, but for any large part that they leave, such as
    someone beside the subject. A ``chosen`` subject is one object, however many pieces it is in.
    """
    found: list[SceneObject] = []
    taken = np.zeros((_COARSE, _COARSE), np.float32)
    on_people = np.zeros_like(taken) if people is None else shrink(people, _COARSE)
    for source in subject, people, others:
        if source is None:
            continue
        lit, is_subject = source >= THRESHOLD, source is subject
        masks = [lit] if is_subject and chosen and lit.any() else pieces(lit)
        if not is_subject:
            masks = [part for mask in masks for part in _not_taken(mask, taken)]
        for mask in masks:
            cover = _coarse(mask)
            is_person = source is people or np.vdot(on_people, cover) > _PERSON * cover.sum()
            kind: Kind = "person" if is_person else "object"
            found.append(SceneObject(len(found) + 1, kind, is_subject, mask, source, rgb))
            taken = np.maximum(taken, cover)
    return found


def _not_taken(mask: np.ndarray, taken: np.ndarray) -> list[np.ndarray]:
    cover = _coarse(mask)
    if np.vdot(taken, cover) < _MOSTLY * cover.sum():
        return [mask]
    left = (mask & (enlarge(taken, mask) < THRESHOLD)).view(np.uint8)
    rim = np.ones((2 * round(_RIM * len(mask)) + 1,) * 2, np.uint8)
    parts = pieces(cv2.morphologyEx(left, cv2.MORPH_OPEN, rim) > 0)
    return [part for part in parts if np.count_nonzero(part) > _BYSTANDER * part.size]


def _coarse(mask: np.ndarray) -> np.ndarray:
    return averaged(mask.view(np.uint8) * np.uint8(255), _COARSE) / np.float32(255)
