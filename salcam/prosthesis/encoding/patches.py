"""The patch of the picture that each electrode takes its mean from."""

import math

import cv2
import numpy as np

from salcam.core.frame import Frame
from salcam.core.resize import Window, reduced

_SIDE = 160  # the working picture's long side, where that gives each patch 3 pixels or more
_MAX_SIDE = 512
_EXACT_SIDE = 2048  # up to this size, every pixel of the frame counts


class Patches:
    """Squares of side ``pitch`` around ``centres`` (n, 2), on a working picture that spans them.

    A window is (left, top, right, bottom) in shares of the frame; it may reach past the frame.
    """

    def __init__(self, centres: np.ndarray, pitch: float) -> None:
        self.corner = centres.min(axis=0) - pitch / 2
        self.span = centres.max(axis=0) + pitch / 2 - self.corner
        """With ``corner``, the rectangle that the patches cover, in the units of ``centres``."""
        across = self.span.max() / pitch
        scale = min(max(round(_SIDE / across), 3), _MAX_SIDE / across)
        self.side = max(int(scale), 1)
        """A patch's side on the working picture, pixels."""
        self._size = np.maximum(np.rint(self.span / pitch * scale), 1).astype(int)
        self._shares = (centres - self.corner) / self.span
        self._patch = pitch / self.span
        self._last_window: list[float] = []
        # An even box filter is centred half a pixel before the pixel that it writes.
        at = self._shares * self._size - 0.5 * (self.side % 2)
        self._x, self._y = np.array(at.T[:, None], np.float32, order="C")

    def brightness(self, frame: Frame, window: np.ndarray) -> np.ndarray:
        """The window of a frame as a working picture in [0, 1]."""
        # Means of 2×2 pixels come first at any size: they turn one-pixel stripes into flat grey.
        if max(frame.rgb.shape) <= _EXACT_SIDE:
            crop, inner = _crop(frame.halved, window)
        else:
            crop, inner = _crop(frame.rgb, window)
            crop = reduced(crop, *(min(2 * -(-n // _EXACT_SIDE), n) for n in crop.shape[:2]))
        return self._fit(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), inner) / np.float32(255)

    def cut(self, values: np.ndarray, window: np.ndarray) -> np.ndarray:
        """The window of a map as a working picture."""
        return self._fit(*_crop(values, window))

    def means(self, picture: np.ndarray, wide: int = 1) -> np.ndarray:
        """Each patch's mean of a working picture, or that of a square an odd number ``wide``."""
        boxes = cv2.blur(picture, (wide * self.side,) * 2, borderType=cv2.BORDER_REPLICATE)
        return cv2.remap(boxes, self._x, self._y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]

    def in_frame(self, window: np.ndarray) -> np.ndarray:
        """The share of each patch that lies inside the frame."""
        key = window.tolist()
        if key != self._last_window:  # most framings keep one window
            size = window[2:] - window[:2]
            start = window[:2] + (self._shares - self._patch / 2) * size
            inside = np.minimum(start + self._patch * size, 1) - np.maximum(start, 0)
            across, down = np.maximum(inside / (self._patch * size), 0).round(6).T
            self._last_window, self._in_frame = key, (across * down).astype(np.float32)
        return self._in_frame

    def _fit(self, picture: np.ndarray, window: Window) -> np.ndarray:
        """Resample the window of a picture to the working size."""
        left, top, right, bottom = window
        columns, rows = self._size.tolist()
        while True:  # halve until interpolation no longer skips pixels
            height, width = picture.shape
            dx, dy = (right - left) * width / columns, (bottom - top) * height / rows
            across, down = 2 if min(dx, width) >= 2 else 1, 2 if min(dy, height) >= 2 else 1
            if across == down == 1:
                break
            picture = reduced(picture, down, across)
        x, y = left * width + dx / 2 - 0.5, top * height + dy / 2 - 0.5
        return cv2.warpAffine(
            picture,
            np.array([[dx, 0, x], [0, dy, y]]),
            (columns, rows),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def _crop(picture: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, Window]:
    """The pixels that a window touches, at least 2×2, and the window in shares of those."""
    left, top, right, bottom = window.tolist()
    rows, top, bottom = _span(top, bottom, picture.shape[0])
    columns, left, right = _span(left, right, picture.shape[1])
    return picture[rows, columns], Window(left, top, right, bottom)


def _span(first: float, last: float, size: int) -> tuple[slice, float, float]:
    start = min(max(math.floor(first * size / 2) * 2, 0), max(size - 2, 0))
    stop = min(max(math.ceil(last * size / 2) * 2, start + 2), size)
    first, last = ((share * size - start) / (stop - start) for share in (first, last))
    return slice(start, stop), first, last
