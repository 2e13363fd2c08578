"""Fading the background while its edges and text stay legible.

Scaling every pixel down would scale every edge down with it. Instead a smooth amount is subtracted,
which leaves the difference between neighbours as it was. That amount is a share of the darkest
level nearby, so nothing is clipped: walls and sky dim, and print and dark things stay as they are.
A fade to a light colour works the same way, upwards.
"""

import cv2
import numpy as np

from salcam.core.jit import kernel
from salcam.core.resize import Window, magnified
from salcam.views.drawing import as_levels, as_rows, cell_places

_CELLS = 56  # along the picture's longer side
_SMOOTH = 3  # the sigma, in cells, over which the fade varies
_FLOOR = 32  # the fade ends this many levels short of its colour
_HIDING_FROM = 0.7  # from this strength on the detail goes too, until at 1 nothing is left
_NEAR = np.ones((5, 5), np.uint8)


def faded(rgb: np.ndarray, colour: str, strength: float, keep_detail: bool) -> np.ndarray:
    """A new picture, faded towards ``colour`` by ``strength``."""
    if not strength:
        return rgb.copy()
    goal = as_levels(colour)
    shift, hidden = np.zeros((2, 1, 3), np.float32), strength
    if keep_detail:
        shift = _shift(rgb, goal.astype(np.uint8), min(strength, _HIDING_FROM))
        hidden = max(strength - _HIDING_FROM, 0) / (1 - _HIDING_FROM)
    if hidden:
        shift += hidden * (goal - shift)
    return shifted(rgb, 1 - hidden, shift)


def shifted(rgb: np.ndarray, gain: float, shift: np.ndarray) -> np.ndarray:
    """``gain`` × the picture + a small ``float32`` picture stretched over it, in one pass."""
    (height, width), rows = rgb.shape[:2], max(len(shift), 2)
    lines = magnified(shift + 0.5, Window(), (width, rows))  # the half rounds the sum
    out = np.empty(rgb.shape, np.uint8)
    places = cell_places(height, rows)
    _add(as_rows(rgb), np.float32(gain), as_rows(lines), places, out.reshape(height, -1))
    return out


def _shift(rgb: np.ndarray, goal: np.ndarray, strength: float) -> np.ndarray:
    """What to add to each cell: a share of its own gap to ``goal``, so that it keeps its hue."""
    darkest, lightest = local_range(rgb, _CELLS)
    goal = np.tile(goal, (*darkest.shape[:2], 1))
    gap = _gap(goal, darkest, lightest)
    # The neighbouring cells count, because the blur and the enlargement reach into them.
    room = _gap(goal, cv2.erode(darkest, _NEAR), cv2.dilate(lightest, _NEAR))
    gaps, rooms = (np.abs(each).transpose(2, 0, 1).copy() + 1e-3 for each in (gap, room))
    widest = gaps.max(axis=0)
    wanted = strength * np.maximum(widest - _FLOOR, 0)
    wanted = cv2.GaussianBlur(wanted, (0, 0), _SMOOTH) / widest  # or a table would look smudged
    allowed = (rooms / gaps).min(axis=0) * np.maximum(1 - _FLOOR / rooms.max(axis=0), 0)
    return cv2.blur(gap * cv2.merge([np.minimum(wanted, allowed)] * 3), (3, 3))


def _gap(goal: np.ndarray, darkest: np.ndarray, lightest: np.ndarray) -> np.ndarray:
    """From the nearest level of a range to ``goal``."""
    return cv2.subtract(goal, cv2.min(cv2.max(goal, darkest), lightest), dtype=cv2.CV_32F)


def local_range(rgb: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's lowest and highest level in square cells, ``cells`` along the longer side."""
    height, width = rgb.shape[:2]
    scale = min(cells / max(height, width), 1)
    shape = 2, max(round(height * scale), 1), max(round(width * scale), 1), 3
    darkest, lightest = np.empty(shape, np.uint8)
    _local_range(as_rows(rgb), darkest, lightest)
    return darkest, lightest


@kernel
def _local_range(rgb: np.ndarray, darkest: np.ndarray, lightest: np.ndarray) -> None:
    """Every pixel counts: a sample would catch a thin line on one frame and miss it on the next."""
    height, width = rgb.shape[0], rgb.shape[1] // 3
    rows, columns = darkest.shape[:2]
    low, high = np.empty(3 * width, np.uint8), np.empty(3 * width, np.uint8)
    for row in range(rows):
        low[:], high[:] = 255, 0
        for y in range(row * height // rows, (row + 1) * height // rows):
            line = rgb[y]
            for i in range(3 * width):
                low[i], high[i] = min(low[i], line[i]), max(high[i], line[i])
        for column in range(columns):
            start, stop = column * width // columns, (column + 1) * width // columns
            for channel in range(3):
                least, most = np.uint8(255), np.uint8(0)
                for x in range(start, stop):
                    at = np.uint64(3 * x + channel)
                    least, most = min(least, low[at]), max(most, high[at])
                darkest[row, column, channel], lightest[row, column, channel] = least, most


@kernel
def _add(
    rgb: np.ndarray, gain: np.float32, lines: np.ndarray, places: np.ndarray, out: np.ndarray
) -> None:
    """Everything stays ``float32``, so that the compiler works on many pixels at once."""
    black, white = np.float32(0), np.float32(255)
    for y in range(len(rgb)):
        above, below = lines[places[y] >> 8], lines[(places[y] >> 8) + 1]
        source, target, down = rgb[y], out[y], np.float32((places[y] & 255) / 256)
        for i in range(len(source)):
            level = np.float32(source[i]) * gain + above[i] + (below[i] - above[i]) * down
            target[i] = np.int32(min(max(level, black), white))
