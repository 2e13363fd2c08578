"""The picture that travels from a source to the pipeline."""

from dataclasses import dataclass

import cv2
import numpy as np

from salcam.errors import SalcamError

ANALYSIS_SIZE = 256
"""Side of the square that every frame is squeezed to for analysis, in pixels."""


@dataclass(frozen=True)
class Frame:
    """One upright picture with square pixels."""

    rgb: np.ndarray
    """``uint8``, (H, W, 3)."""
    time_s: float = 0.0
    """Seconds since the source's first frame."""
    still: bool = False
    """A photo, unrelated to the frames before it."""


def as_rgb(picture: np.ndarray) -> np.ndarray:
    """Return a grey, RGB or RGBA ``uint8`` picture as contiguous RGB; alpha is ignored."""
    picture = np.asarray(picture)
    channels = {2: 1, 3: picture.shape[-1] if picture.ndim else 0}.get(picture.ndim)
    if picture.dtype != np.uint8 or channels not in (1, 3, 4) or picture.size == 0:
        raise SalcamError(
            f"A picture must be a uint8 array of shape (H, W, 3), (H, W, 4) or (H, W), "
            f"not {picture.dtype} of shape {picture.shape}."
        )
    picture = np.ascontiguousarray(picture)
    if channels == 3:
        return picture
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB if channels == 1 else cv2.COLOR_RGBA2RGB)


def shrink(picture: np.ndarray, side: int = ANALYSIS_SIZE) -> np.ndarray:
    """Squeeze a picture or map to ``side`` × ``side``, at a cost that its size does not change."""
    # OpenCV's area filter is slow at most ratios. Reducing by an even step reads midway between
    # pixels, so that each sample is a mean of four; the last step, under threefold, misses little.
    size = picture.shape[1::-1]
    reduced = tuple(length // max(2 * int(length / (2.75 * side)), 1) for length in size)
    for goal in reduced, (side, side):
        if picture.shape[1::-1] != goal:
            picture = cv2.resize(picture, goal, interpolation=cv2.INTER_LINEAR)
    return picture


def colour_bins(levels: np.ndarray) -> np.ndarray:
    """Each pixel's bin of 512, as ``int32``, from its R, G and B as ``uint8`` levels 0 to 7."""
    red, green, blue = cv2.split(levels)
    return (red * np.uint8(8) + green).astype(np.int32) * 8 + blue


def fitted_size(picture: np.ndarray, width: int, height: int) -> tuple[int, int]:
    """The width and height at which a picture fits a box, keeping its shape."""
    scale = min(width / picture.shape[1], height / picture.shape[0])
    return max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))


def enlarge(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Stretch a map in [0, 1] to the height and width of ``like``."""
    stretched = cv2.resize(values, like.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return np.minimum(stretched, 1, out=stretched)  # interpolation can overshoot by a rounding
