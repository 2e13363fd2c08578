"""The picture that travels from a source to the pipeline."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.resize import reduced
from salcam.core.transparency import Backdrop

ASSUMED_FPS = 30
"""The rate at which bare arrays are taken to follow each other."""


@dataclass(frozen=True)
class Frame:
    """One upright picture with square pixels."""

    rgb: np.ndarray
    """``uint8``, (H, W, 3)."""
    time_s: float = 0.0
    """Seconds since the source's first frame."""
    still: bool = False
    """A photo, unrelated to the frames before it."""

    @cached_property
    def halved(self) -> np.ndarray:
        """The means of 2×2 pixels, which the analysis and every simulator start from."""
        return reduced(self.rgb, *(min(length, 2) for length in self.rgb.shape[:2]))


def as_rgb(picture: np.ndarray) -> np.ndarray:
    """Return a grey, RGB or RGBA ``uint8`` picture as contiguous RGB, flattening any alpha."""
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
    if channels == 4 and picture[..., 3].any():  # all zeros are padding, as in a screen capture
        return Backdrop().flatten(picture)
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB if channels == 1 else cv2.COLOR_RGBA2RGB)
