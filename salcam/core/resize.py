"""Every change of a picture's or a map's size."""

from typing import NamedTuple

import cv2
import numpy as np

ANALYSIS_SIZE = 256
"""Side of the square that a photo, or a window of a picture, is squeezed to for analysis."""
VIDEO_SIZE = 192
"""The same for a video's frame, which has less time and is helped by the frames before it."""


class Window(NamedTuple):
    """A part of a picture, in shares of its width and height from the top left."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    def inner(self, x: float, y: float) -> tuple[float, float]:
        """A place in the picture, as shares of this window."""
        return (x - self.left) / (self.right - self.left), (y - self.top) / (self.bottom - self.top)

    def holding(self, other: Window) -> Window:
        """Another window of the picture, as shares of this one."""
        return Window(*self.inner(*other[:2]), *self.inner(*other[2:]))

    def outer(self, x: float, y: float) -> tuple[float, float]:
        """A place in this window, as shares of the picture."""
        return self.left + x * (self.right - self.left), self.top + y * (self.bottom - self.top)

    def moved(self, across: float, down: float) -> Window:
        return Window(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def overlap(self, other: Window) -> Window:
        """The part that the two share, whose area is 0 if there is none."""
        pairs = list(zip(self, other, strict=True))
        return Window(*map(max, pairs[:2]), *map(min, pairs[2:]))

    def joined(self, other: Window) -> Window:
        """The least window that holds both."""
        pairs = list(zip(self, other, strict=True))
        return Window(*map(min, pairs[:2]), *map(max, pairs[2:]))

    def iou(self, other: Window) -> float:
        """The area that the two share, over the area that they cover."""
        shared = self.overlap(other).area
        return shared / (self.area + other.area - shared)


def shrink(picture: np.ndarray, side: int = ANALYSIS_SIZE) -> np.ndarray:
    """Squeeze a picture or map to ``side`` × ``side``, at a cost that its size does not change."""
    # OpenCV's area filter is slow at most ratios. Reducing by an even step reads midway between
    # pixels, so that each sample is a mean of four; the last step, under threefold, misses little.
    height, width = picture.shape[:2]
    if max(height, width) >= 2.75 * side:
        across, down = (2 * int(length / (2.75 * side)) or 1 for length in (width, height))
        if min(height, width) >= 2 * side:  # halving both sides is quicker than halving one
            across, down = max(across, 2), max(down, 2)
        picture = cv2.resize(picture, (width // across, height // down))
    return picture if picture.shape[:2] == (side, side) else cv2.resize(picture, (side, side))


def reduced(picture: np.ndarray, down: int, across: int) -> np.ndarray:
    """Shrink by whole steps. An even step reads midway between two pixels, and takes their mean."""
    height, width = picture.shape[0] // down, picture.shape[1] // across
    return cv2.resize(picture[: height * down, : width * across], (width, height))


def fitted_size(picture: np.ndarray, width: int, height: int) -> tuple[int, int]:
    """The width and height at which a picture fits a box, keeping its shape."""
    scale = min(width / picture.shape[1], height / picture.shape[0])
    return max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))


def enlarge(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Stretch a map in [0, 1] to the height and width of ``like``."""
    stretched = cv2.resize(values, like.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return np.minimum(stretched, 1, out=stretched)  # interpolation can overshoot by a rounding


def fitted(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """Scale a picture to fit a box, keeping its shape."""
    size = fitted_size(picture, width, height)
    if 2 * max(size) < max(picture.shape[:2]):  # skipping pixels would make fine detail shimmer
        picture = cv2.resize(picture, (2 * size[0], 2 * size[1]))
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(picture, size)


def magnified(picture: np.ndarray, window: Window, size: tuple[int, int]) -> np.ndarray:
    """A window of a picture or map, at a width and height. It may be the picture itself.

    The window is not rounded to whole pixels, which would make a magnified picture move in jerks.
    """
    height, width = picture.shape[:2]
    if window == Window():
        return picture if size == (width, height) else cv2.resize(picture, size)
    across = (window.right - window.left) * width / size[0]
    down = (window.bottom - window.top) * height / size[1]
    left, top = window.left * width + (across - 1) / 2, window.top * height + (down - 1) / 2
    return cv2.warpAffine(
        picture,
        np.array([[across, 0, left], [0, down, top]]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def averaged(values: np.ndarray, side: int) -> np.ndarray:
    """Squeeze a small map to ``side`` × ``side``, each cell the exact mean of what it covers."""
    return cv2.resize(values, (side, side), interpolation=cv2.INTER_AREA)


def cropped(picture: np.ndarray, window: Window) -> np.ndarray:
    """The pixels of a window that lies inside the picture; at least one."""
    height, width = picture.shape[:2]
    left, top = (
        min(round(window.left * width), width - 1),
        min(round(window.top * height), height - 1),
    )
    right, bottom = round(window.right * width), round(window.bottom * height)
    return picture[top : max(bottom, top + 1), left : max(right, left + 1)]


def window_around(centre: tuple[float, float], side: float, picture: np.ndarray) -> Window:
    """A square of ``side`` whole pixels, shifted and cut to lie inside the picture."""
    size = np.array(picture.shape[1::-1])
    span = np.rint([side, side]).clip(1, size)
    corner = np.rint(centre * size - span / 2).clip(0, size - span)
    return Window(*(corner / size).tolist(), *((corner + span) / size).tolist())
