"""The patch of the picture that each electrode takes its mean from."""

import cv2
import numpy as np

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

    def brightness(self, rgb: np.ndarray, window: np.ndarray) -> np.ndarray:
        """The window of a frame as a working picture in [0, 1]."""
        crop, window = _crop(rgb, window)
        # Means of 2×2 pixels come first at any size: they turn one-pixel stripes into flat grey.
        steps = [min(2 * -(-side // _EXACT_SIDE), side) for side in crop.shape[:2]]
        grey = cv2.cvtColor(_reduce(crop, *steps), cv2.COLOR_RGB2GRAY)
        return self._fit(grey, window) / np.float32(255)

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

    def _fit(self, picture: np.ndarray, window: np.ndarray) -> np.ndarray:
        """Resample the window of a picture to the working size."""
        left, top, right, bottom = window.tolist()
        columns, rows = self._size.tolist()
        while True:  # halve until interpolation no longer skips pixels
            height, width = picture.shape
            dx, dy = (right - left) * width / columns, (bottom - top) * height / rows
            across, down = 2 if min(dx, width) >= 2 else 1, 2 if min(dy, height) >= 2 else 1
            if across == down == 1:
                break
            picture = _reduce(picture, down, across)
        x, y = left * width + dx / 2 - 0.5, top * height + dy / 2 - 0.5
        return cv2.warpAffine(
            picture,
            np.array([[dx, 0, x], [0, dy, y]]),
            (columns, rows),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def _crop(picture: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels that a window touches, at least 2×2, and the window in shares of those."""
    size = np.array(picture.shape[1::-1])
    pixels = window.reshape(2, 2) * size
    start = np.clip(np.floor(pixels[0] / 2) * 2, 0, np.maximum(size - 2, 0)).astype(int)
    stop = np.minimum(np.maximum(np.ceil(pixels[1] / 2) * 2, start + 2), size).astype(int)
    crop = picture[start[1] : stop[1], start[0] : stop[0]]
    return crop, ((pixels - start) / (stop - start)).ravel()


def _reduce(picture: np.ndarray, down: int, across: int) -> np.ndarray:
    """Shrink by whole steps. An even step reads midway between two pixels, and takes their mean."""
    height, width = picture.shape[0] // down, picture.shape[1] // across
    whole = picture[: height * down, : width * across]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_LINEAR)
