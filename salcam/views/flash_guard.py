"""Dimming the part of a picture that is about to flash, in the sense of WCAG 2.3.1.

The rule allows six changes of luminance a second, or more in up to a quarter of a 10° field. The
guard acts one change earlier and on a smaller area. It presses the light levels there into a range
too narrow to flash. It does not look for changes of colour alone.

Texture that sweeps past a moving camera changes every place often, but not a patch's mean. Most
footage from the hand does that, so unless it is ``strict`` the guard watches only those means.
"""

import math

import cv2
import numpy as np

from salcam.core.frame import Frame
from salcam.core.jit import kernel
from salcam.core.resize import Window, fitted_size, magnified
from salcam.views.settings import ViewSettings

_SAMPLES, _FIELD = (84, 63), (29, 21)  # a 4:3 screen, and 10° of it
_CHANGES, _LEAST_CHANGE = 6, 0.1  # within a second, and in relative luminance
_MOST_FLASHING = 0.16 * math.prod(_FIELD)  # samples of a field that may flash in step
_PATCH = 15, 11  # a quarter of a field
_RELEASE_S = 0.5
_LUMINANCE = (((np.arange(256) / 255 + 0.055) / 1.055) ** 2.4).astype(np.float32)
_SPARED, _CEILING = 40, 88  # dark levels stay; white falls to a luminance just under 0.1


class FlashGuard:
    """Watches the pictures of one stream."""

    def __init__(self) -> None:
        self._restart((0, 0))

    def calm(
        self, canvas: np.ndarray, frame: Frame, settings: ViewSettings, strict: bool = False
    ) -> None:
        """Dim a drawing of ``frame`` wherever it has nearly flashed too often."""
        if frame.still or not settings.flash_guard:
            return
        size, elapsed_s = fitted_size(frame.rgb, *_SAMPLES), frame.time_s - self._time_s
        if elapsed_s < 0 or self._dimming.shape != size[::-1]:
            self._restart(size[::-1])
        if elapsed_s:
            patch = (1, 1) if strict or settings.strict_flash_guard else _PATCH
            self._watch(cv2.blur(magnified(canvas, Window(), size), patch), frame.time_s)
        if not self._dimming.any():
            return
        smooth = cv2.convertScaleAbs(cv2.blur(self._dimming, (9, 9)), alpha=255)
        share = magnified(cv2.merge([smooth] * 3), Window(), canvas.shape[1::-1])
        excess = cv2.subtract(canvas, np.full_like(canvas, _SPARED))
        cv2.multiply(excess, share, excess, scale=(255 - _CEILING) / (255 - _SPARED) / 255)
        cv2.subtract(canvas, excess, canvas)

    def _restart(self, shape: tuple[int, int]) -> None:
        self._time_s = -math.inf
        self._dimming = np.zeros(shape, np.float32)
        self._ranges = np.full((*shape, 3), (1, 0, 0), np.float32)
        self._times = np.full((_CHANGES, *shape), -1e30)

    def _watch(self, samples: np.ndarray, now: float) -> None:
        _note_changes(samples, _LUMINANCE, self._ranges, self._times, now)
        self._dimming = np.maximum(self._dimming - min((now - self._time_s) / _RELEASE_S, 1), 0)
        self._time_s = now
        flashing = self._times[0] > now - 1
        if np.count_nonzero(flashing) > _MOST_FLASHING:
            in_step = (flashing & (self._ranges[..., 2] == way) for way in (1, -1))
            fields = np.maximum(*map(_count_in_field, in_step)) > _MOST_FLASHING
            self._dimming[_count_in_field(fields) > 0] = 1


def _count_in_field(marked: np.ndarray) -> np.ndarray:
    """How many samples are marked, in the field around each."""
    ones = marked.view(np.uint8)
    return cv2.boxFilter(ones, cv2.CV_16U, _FIELD, normalize=False, borderType=cv2.BORDER_CONSTANT)


@kernel
def _note_changes(
    rgb: np.ndarray, luminance: np.ndarray, ranges: np.ndarray, times: np.ndarray, now: float
) -> None:
    """Update each sample's ``times`` of change, oldest first, and its ``ranges``.

    Those are its lowest and highest luminance since the last change, and that change's direction.
    """
    for y in range(rgb.shape[0]):
        for x in range(rgb.shape[1]):
            red, green, blue = rgb[y, x, 0], rgb[y, x, 1], rgb[y, x, 2]
            value = 0.2126 * luminance[red] + 0.7152 * luminance[green] + 0.0722 * luminance[blue]
            low, high = min(ranges[y, x, 0], value), max(ranges[y, x, 1], value)
            rose = ranges[y, x, 2] <= 0 and value - low >= _LEAST_CHANGE
            if rose or (ranges[y, x, 2] >= 0 and high - value >= _LEAST_CHANGE):
                low, high, ranges[y, x, 2] = value, value, 1 if rose else -1
                for change in range(len(times) - 1):
                    times[change, y, x] = times[change + 1, y, x]
                times[-1, y, x] = now
            ranges[y, x, 0], ranges[y, x, 1] = low, high
