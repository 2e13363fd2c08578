"""A map of part of the picture, and what a network makes of an object in such a part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from salcam.core.masks import THRESHOLD, box_of
from salcam.core.resize import ANALYSIS_SIZE, Window, averaged, magnified

_SQUARE = ANALYSIS_SIZE, ANALYSIS_SIZE


@dataclass(frozen=True, eq=False)
class Patch:
    """A ``float32`` map that covers ``window``, and is zero outside it."""

    values: np.ndarray
    window: Window = Window()  # noqa: RUF009

    @cached_property
    def box(self) -> Window | None:
        """Around the lit part, in the whole picture; None if nothing is lit."""
        inner = box_of(self.values >= THRESHOLD)
        if not inner.area:
            return None
        return Window(*self.window.outer(*inner[:2]), *self.window.outer(*inner[2:]))

    @cached_property
    def area(self) -> float:
        """The lit share of the whole picture."""
        return np.count_nonzero(self.values >= THRESHOLD) / self.values.size * self.window.area

    def over(self, window: Window, size: tuple[int, int] = _SQUARE) -> np.ndarray:
        """The same map, drawn over another window at ``size`` (width, height)."""
        if window == self.window:
            return magnified(self.values, Window(), size)
        drawn = magnified(self.values, self.window.holding(window), size)
        covered = np.multiply(window.holding(self.window), size * 2)
        left, top, right, bottom = np.rint(covered).clip(0).astype(int)
        drawn[:top] = drawn[bottom:] = drawn[:, :left] = drawn[:, right:] = 0
        return np.minimum(drawn, 1, out=drawn)

    def whole(self, most: float = 2048) -> np.ndarray:
        """The map over the whole picture, as fine as it is here, up to ``most`` pixels a side."""
        if self.window == Window():
            return self.values
        left, top, right, bottom = self.window
        size = np.divide(self.values.shape[::-1], (right - left, bottom - top))
        return self.over(Window(), tuple(np.rint(np.minimum(size, most)).astype(int).tolist()))


class Point(NamedTuple):
    """A place, as shares of a picture's width and height, which is on the object or off it."""

    x: float
    y: float
    on_object: bool = True


@dataclass(frozen=True, eq=False)
class Sighting:
    """What one look through a window found."""

    patch: Patch
    confidence: float
    """The IoU that the network expects its mask to have: near 0 if the object is not there."""
    picture: np.ndarray
    """The window as the network saw it."""
    keys: np.ndarray
    """How each of its 16 × 16 places looked, as a unit vector."""
    defining: bool = False
    """Whether it says what the object is, and not merely where."""

    @cached_property
    def appearance(self) -> np.ndarray:
        """The keys with their labels, which later looks take as a memory."""
        lit = (self.patch.values >= THRESHOLD).astype(np.float32)
        return np.column_stack([self.keys, key_labels(lit)])

    @cached_property
    def colour(self) -> Sequence[float]:
        return cv2.mean(self.picture, (self.patch.values >= THRESHOLD).view(np.uint8))[:3]

    def of(self, patch: Patch) -> Sighting:
        """The same view, in which the object is known to be ``patch``."""
        return replace(self, patch=patch, defining=True)


def key_labels(mask: np.ndarray) -> np.ndarray:
    """For each of a view's 16 × 16 keys, from +1 where it lies on the object to -1 off it."""
    return 2 * averaged(mask, 16).ravel() - 1


class Look(Protocol):
    """Looks at one picture, through a window, for the object that the other arguments name."""

    def __call__(
        self,
        window: Window,
        *,
        rough: Patch | None = None,
        points: Sequence[Point] = (),
        memory: Sequence[np.ndarray] = (),
    ) -> Sighting: ...
