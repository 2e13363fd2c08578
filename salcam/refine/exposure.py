"""Prepares a picture for the network: without its black bars, and with its levels stretched."""

import cv2
import numpy as np

from salcam.core.resize import Window

MAX_GAIN = 6
"""More would turn a bare wall's noise into shapes."""
_MOST_GRAIN = 12  # the usual step between neighbours that the stretch may reach: noise, if dim
_CLIPPED = 0.002  # share of the values that the stretch may clip, at each end
_BAR_LEVEL, _BAR_DEPTH = 0.08, 0.04  # shares of the brightest value, and of the picture's side
_LEAST_CONTENT, _LEAST_CONTRAST = 0.2, 0.04  # of the side and that value: a picture, not a band
_RIM_DEPTH = 0.05  # of the side, at most


def level_table(rgb: np.ndarray) -> np.ndarray:
    """The ``uint8`` look-up table that stretches a dim or pale picture over the whole range."""
    counts = _counts(rgb)
    low, high = np.searchsorted(counts, counts[-1] * np.array([_CLIPPED, 1 - _CLIPPED]))
    steps = _counts(cv2.absdiff(rgb[::16, 1:], rgb[::16, :-1])) if rgb.shape[1] > 1 else counts[:1]
    grain = np.searchsorted(steps, steps[-1] / 2)
    gain = min(255 / max(high - low, 1), MAX_GAIN, max(_MOST_GRAIN / max(float(grain), 1), 1))
    # What the gain cannot fill is shared out as it was, so a dark wall stays the darker.
    offset = (255 - gain * (high - low)) * low / max(255 - (high - low), 1)
    return np.rint((np.arange(256) - low) * gain + offset).clip(0, 255).astype(np.uint8)


def _counts(rgb: np.ndarray) -> np.ndarray:
    """For each level, how many values of any channel are at most that."""
    return cv2.calcHist([rgb.reshape(len(rgb), -1)], [0], None, [256], [0, 256]).cumsum()


def stretched(rgb: np.ndarray) -> np.ndarray:
    return cv2.LUT(rgb, level_table(rgb))


def inside_bars(rgb: np.ndarray) -> Window:
    """The picture without its black bars: a wide pair, as letterboxing adds, or a narrow rim."""
    sides = rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]
    if all(2 * np.count_nonzero(side > int(255 * _BAR_LEVEL)) > side.size for side in sides):
        return Window()  # as most pictures are
    red, green, blue = cv2.split(rgb)
    level = cv2.max(cv2.max(red, green), blue)
    brightest = int(level.max())
    top, bottom = _between_bars(level, brightest) or _between_rims(level, brightest)
    left, right = _between_bars(level.T, brightest) or _between_rims(level.T, brightest)
    return Window(left, top, right, bottom)


def _between_rims(level: np.ndarray, brightest: int) -> tuple[float, float]:
    """A rim is black along most of a side, may slant a little, and gives way to a lit picture."""
    dark, most = np.mean(level <= _BAR_LEVEL * brightest, axis=1), round(_RIM_DEPTH * len(level))
    depths = []
    for rows in dark[:most], dark[::-1][:most]:
        clear = np.flatnonzero(rows < 0.05)
        depths.append(int(clear[0] + 1) / len(level) if rows[0] > 0.5 and len(clear) else 0)
    return depths[0], 1 - depths[1]


def _between_bars(level: np.ndarray, brightest: int) -> tuple[float, float] | None:
    """Where the rows of the picture begin and end, as shares of the height."""
    lit = level > _BAR_LEVEL * brightest
    rows, size = np.flatnonzero(lit.any(axis=1)), len(level)
    if len(rows) < _LEAST_CONTENT * size:
        return None
    first, last = rows[0] + 1, rows[-1] - 1  # the outermost rows are blends of bar and picture
    if min(first, size - last) < _BAR_DEPTH * size:
        return None
    # A bar ends in a straight line right across; the outline of an object on black does not.
    straight = lit[[first, last]].mean() > 0.6 and lit[first:last, [0, -1]].mean(axis=0).min() > 0.3
    if not straight or level[first:last].std() < _LEAST_CONTRAST * brightest:
        return None
    return first / size, (last + 1) / size
