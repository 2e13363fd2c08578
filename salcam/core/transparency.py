"""Pictures with transparent parts, laid on a plain backdrop that their subject stands out from."""

import cv2
import numpy as np

_LEVELS = 255, 0, 128  # white, black and grey, in order of preference
_CLEAR_CONTRAST = 100  # a pixel this many levels from the backdrop, in any channel, stands out


class Backdrop:
    """Chosen for the first picture that needs one and then kept, so that a video cannot flicker."""

    def __init__(self) -> None:
        self._level: int | None = None

    def flatten(self, rgba: np.ndarray) -> np.ndarray:
        """Return ``uint8`` RGBA, not premultiplied, as RGB."""
        rgb, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), cv2.extractChannel(rgba, 3)
        if alpha.min() == 255:
            return rgb
        if self._level is None and alpha.any():
            self._level = _best_level(rgb, alpha)
        level = _LEVELS[0] if self._level is None else self._level
        behind = cv2.convertScaleAbs(255 - alpha, alpha=level / 255)
        subject = cv2.multiply(rgb, cv2.merge([alpha] * 3), scale=1 / 255)
        return cv2.add(subject, cv2.merge([behind] * 3))


def _best_level(rgb: np.ndarray, alpha: np.ndarray) -> int:
    """The backdrop from which the most of the visible pixels stand out."""
    left, top, width, height = cv2.boundingRect(alpha)
    step = 1 + max(width, height) // 128
    sample = np.s_[top : top + height : step, left : left + width : step]
    channels, weights = np.moveaxis(rgb[sample], 2, 0).astype(np.int32, order="C"), alpha[sample]

    def contrast(level: int) -> int:
        return int((abs(channels - level).max(0).clip(max=_CLEAR_CONTRAST) * weights).sum())

    return max(_LEVELS, key=contrast)
