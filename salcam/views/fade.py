"""Fading the background while its edges and text stay legible.

Scaling every pixel down would scale every edge down with it. Instead a smooth amount is subtracted,
which leaves the difference between neighbours as it was. That amount is a share of the darkest
level nearby, so nothing is clipped: walls and sky dim, and print and dark things stay as they are.
A fade to a light colour works the same way, upwards.
"""

from typing import Any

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
_STEP_BITS = 5
_STEPS = 1 << _STEP_BITS  # in a level, as the kernel counts


def faded(rgb: np.ndarray, colour: str, strength: float, keep_detail: bool) -> np.ndarray:
    """A new picture, faded towards ``colour`` by ``strength``."""
    if not strength:
        return rgb.copy()
    goal, cell = as_levels(colour), -(-max(rgb.shape[:2]) // _CELLS)
    shift, hidden = np.zeros((1, 1, 3), np.float32), strength
    if keep_detail:
        shift = _shift(rgb, goal, min(strength, _HIDING_FROM), cell)
        hidden = max(strength - _HIDING_FROM, 0) / (1 - _HIDING_FROM)
    if hidden:
        shift += hidden * (goal - shift)
    return shifted(rgb, 1 - hidden, shift, cell if keep_detail else max(rgb.shape[:2]))


def shifted(rgb: np.ndarray, gain: float, shift: np.ndarray, cell: int) -> np.ndarray:
    """``gain`` × the picture + a ``float32`` picture of its square cells, smoothly, in one pass."""
    height, rows = len(rgb), max(len(shift), 2)
    steps = (shift * _STEPS + _STEPS / 2).astype(np.int16)  # the half rounds the sum
    lines = as_rows(magnified(steps, Window(), (cell * shift.shape[1], rows)))
    out = np.empty(rgb.shape, np.uint8)
    places = cell_places(cell * rows, rows)
    _add(as_rows(rgb), np.uint16(gain * 256 * _STEPS), lines, places, out.reshape(height, -1))
    return out


def _shift(rgb: np.ndarray, goal: np.ndarray, strength: float, cell: int) -> np.ndarray:
    """What to add to each cell: a share of its own gap to ``goal``, so that it keeps its hue."""
    gap: Any = 0  # from the nearest level in the cell, channel by channel
    room: Any = 0  # the neighbouring cells count: the blur and the enlargement reach into them
    goal = goal[:, None, None]
    for extreme, spread, end in (np.minimum, cv2.erode, 255), (np.maximum, cv2.dilate, 0):
        if (goal != end).any():  # nothing is lighter than white, or darker than black
            levels = by_cell(extreme, rgb, cell)
            gap += extreme(goal - np.array(cv2.split(levels)), 0)
            room += extreme(goal - np.array(cv2.split(spread(levels, _NEAR))), 0)
    gaps, rooms = np.abs(gap) + 1e-3, np.abs(room) + 1e-3
    widest = gaps.max(axis=0)
    wanted = strength * np.maximum(widest - _FLOOR, 0)
    wanted = cv2.GaussianBlur(wanted, (0, 0), _SMOOTH) / widest  # or a table would look smudged
    allowed = (rooms / gaps).min(axis=0) * np.maximum(1 - _FLOOR / rooms.max(axis=0), 0)
    return cv2.blur(cv2.merge(list(gap * np.minimum(wanted, allowed))), (3, 3))


def by_cell(extreme: np.ufunc, rgb: np.ndarray, cell: int) -> np.ndarray:
    """Each channel's minimum or maximum in squares of ``cell`` pixels; the last may be cut short.

    Every pixel counts: a sample would catch a thin line on one frame and miss it on the next.
    """
    for _ in range(2):
        whole, rest = divmod(len(rgb), cell)
        strips = np.empty((whole + bool(rest), *rgb.shape[1:]), np.uint8)
        stacked = rgb[: whole * cell].reshape(whole, cell, *rgb.shape[1:])
        extreme.reduce(stacked, axis=1, out=strips[:whole])
        if rest:
            extreme.reduce(rgb[-rest:], out=strips[-1])
        rgb = cv2.transpose(strips)
    return rgb


@kernel
def _add(
    rgb: np.ndarray, gain: np.uint16, lines: np.ndarray, places: np.ndarray, out: np.ndarray
) -> None:
    """Every value is cut to 16 bits, so that the compiler works on many pixels at once."""
    for y in range(len(rgb)):
        row, down = places[y] >> 8, np.int16((places[y] & 255) << 7)
        above, below, source, target = lines[row], lines[row + 1], rgb[y], out[y]
        for i in range(len(source)):
            slope = np.int16(np.int16(below[i] - above[i]) << 1)
            shift = np.int16(above[i] + np.int16((slope * down) >> 16))
            scaled = np.int16((np.uint16(source[i] << 8) * gain) >> 16)
            level = np.int16(np.int16(scaled + shift) >> _STEP_BITS)
            target[i] = min(max(level, np.int16(0)), np.int16(255))
