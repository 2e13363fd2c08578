"""The low-vision view: the object as it is, a bold outline, and the background faded.

Each pixel's colour depends only on its distance from the object. That distance is found on a small
grid and interpolated, which gives a smooth outline at any size for little more than a copy.
"""

import functools

import cv2
import numpy as np

from salcam.core.jit import kernel
from salcam.core.masks import THRESHOLD
from salcam.core.resize import Window
from salcam.core.result import Result
from salcam.views.magnifier import Magnifier, magnified
from salcam.views.settings import ViewSettings

_GRID = 256  # cells along the picture's longer side
_STEPS = 16  # distances are whole sixteenths of a cell, up to 255
_EDGE = 0.6  # the smoothed distance, in cells, at the object's own edge
_KEYLINE = 0.2  # width of the dark line between object and outline, as a share of the outline
_FULL_AREA = 0.002  # share of the frame from which an object gets the full effect
_EASE_S = 0.4  # the background takes this long to fade or come back


class HighlightView:
    """Draws ``highlight``. With no object, the background eases back to full brightness."""

    def __init__(self) -> None:
        self._last: Result | None = None
        self._presence = 0.0
        self._magnifier = Magnifier()

    def draw(
        self, result: Result, rgb: np.ndarray, settings: ViewSettings
    ) -> tuple[np.ndarray, Window]:
        """Highlight the object on ``rgb``, the result's frame at any size."""
        if result is not self._last:
            self._presence, self._last = self._eased_presence(result), result
        strength = settings.strength * self._presence
        window = self._magnifier.window(result, settings)
        subject = magnified(result.small_saliency, window)
        return outlined(magnified(rgb, window), subject, settings, strength), window

    def _eased_presence(self, result: Result) -> float:
        area = np.count_nonzero(result.small_saliency >= THRESHOLD) / result.small_saliency.size
        target = min(float(area) / _FULL_AREA, 1.0)
        elapsed = result.frame.time_s - self._last.frame.time_s if self._last else 0
        if result.frame.still or elapsed <= 0:
            return target
        step = elapsed / _EASE_S
        return min(max(target, self._presence - step), self._presence + step)


def outlined(
    rgb: np.ndarray, saliency: np.ndarray, settings: ViewSettings, strength: float
) -> np.ndarray:
    """Outline the object of a map of any size on ``rgb``, and fade the rest by ``strength``."""
    height, width = rgb.shape[:2]
    scale = _GRID / max(height, width)
    grid = max(2, round(width * scale)), max(2, round(height * scale))
    table = _blend_table(settings, round(strength, 2), scale)
    out = np.empty(rgb.shape, np.uint8)
    # numba would compile a second time for a read-only array, so every input is made one.
    rows = np.ascontiguousarray(rgb).reshape(height, -1).view()
    rows.flags.writeable = False
    _paint(
        rows,
        _distance(saliency, grid),
        table,
        _samples(height, grid[1]),
        _samples(width, grid[0]),
        out.reshape(height, -1),
    )
    return out


def _distance(saliency: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """Smoothed distance from the object: ``uint8`` steps, 0 inside it."""
    background = (cv2.resize(saliency, grid) < THRESHOLD).view(np.uint8)
    distance = np.full(background.shape, 255, np.uint8)
    x, y, width, height = cv2.boundingRect(1 - background)
    if width:
        reach = 256 // _STEPS + 4
        near = np.s_[max(y - reach, 0) : y + height + reach, max(x - reach, 0) : x + width + reach]
        cells = cv2.distanceTransform(background[near], cv2.DIST_L2, cv2.DIST_MASK_5)
        steps = cv2.convertScaleAbs(cells, alpha=_STEPS)
        # A wide blur hides the grid's aliasing, but alone it would erase a thin limb.
        smooth = cv2.GaussianBlur(steps, (9, 9), 2, borderType=cv2.BORDER_REPLICATE)
        smooth = smooth.clip(_STEPS // 2, 255) - _STEPS // 2  # half a cell: centre to edge
        sharp = cv2.convertScaleAbs(cv2.GaussianBlur(steps, (3, 3), 0), alpha=2)
        distance[near] = cv2.min(smooth, sharp)
    return distance


@functools.lru_cache(maxsize=16)
def _blend_table(settings: ViewSettings, strength: float, pixel: float) -> np.ndarray:
    """For each distance, [gain, R, G, B] in 256ths: a pixel becomes gain × itself + colour.

    ``pixel`` is a pixel's width in cells, over which each border is blended.
    """
    cells = np.arange(256)[:, None] / _STEPS - _EDGE
    thickness = settings.outline_width / 100 * _GRID
    keyline = min(thickness * _KEYLINE, 1)
    background, outline = (
        np.array([0, *bytes.fromhex(colour[1:])])
        for colour in (settings.background_colour, settings.outline_colour)
    )
    unchanged = np.array([1.0, 0, 0, 0])
    faded = unchanged + strength * (background - unchanged)
    table = np.tile(unchanged, (256, 1))
    bands = [(0, 0.1 * unchanged + 0.9 * background), (keyline, outline)] if thickness else []
    for start, band in [*bands, (keyline + thickness, faded)]:
        # At the object's own edge, the smoothed distance rises half as fast.
        blend = min(1.5 * pixel, 2 * _EDGE) / (1 if start else 2)
        table += np.clip((cells - start) / blend + 0.5, 0, 1) * (band - table)
    table[0], table[-_STEPS:] = unchanged, faded
    return np.round(table * 256).astype(np.uint16)


@functools.lru_cache(maxsize=16)
def _samples(pixels: int, cells: int) -> np.ndarray:
    """Each pixel's place on the grid, in 256ths of a cell, short of the last cell's centre."""
    place = (np.arange(pixels) + 0.5) * cells / pixels - 0.5
    return np.clip(np.round(place * 256), 0, (cells - 1) * 256 - 1).astype(np.uint32)


@kernel
def _paint(
    rgb: np.ndarray,
    distance: np.ndarray,
    table: np.ndarray,
    ys: np.ndarray,
    xs: np.ndarray,
    out: np.ndarray,
) -> None:
    """Apply ``table`` at each pixel's interpolated distance. Pictures are (H, 3 W) here."""
    cells, width = distance.shape[1] - 1, len(xs)
    far = 1  # from this distance on, the table no longer changes
    for i in range(table.size):
        if table[i // 4, i % 4] != table[255, i % 4]:
            far = i // 4 + 1
    tint = np.empty(3 * width, np.uint16)
    for i in range(3 * width):
        tint[i] = table[255, 1 + i % 3] + 128
    first = np.empty(cells + 1, np.int64)  # each cell's first pixel
    x = 0
    for cell in range(cells + 1):
        while x < width and xs[x] >> 8 < cell:
            x += 1
        first[cell] = x
    # A row of cells is cut into runs that are all object (0), all background (1) or mixed (2).
    runs = np.empty((cells + 1, 2), np.int64)
    count, row = 0, -1
    for y in range(len(ys)):
        above, below = distance[ys[y] >> 8], distance[(ys[y] >> 8) + 1]
        if ys[y] >> 8 != row:
            count, row = 0, ys[y] >> 8
            for cell in range(cells):
                a, b, c, d = above[cell], above[cell + 1], below[cell], below[cell + 1]
                kind = 1 if min(a, b, c, d) >= far else 2 if a | b | c | d else 0
                if count == 0 or runs[count - 1, 1] != kind:
                    runs[count, 0], runs[count, 1] = first[cell], kind
                    count += 1
            runs[count, 0] = width
        down = np.int64(ys[y] & 255)
        for run in range(count):
            start, stop = runs[run, 0], runs[run + 1, 0]
            source, target = rgb[y, 3 * start : 3 * stop], out[y, 3 * start : 3 * stop]
            if runs[run, 1] == 0:
                for i in range(len(source)):
                    target[i] = source[i]
            elif runs[run, 1] == 1:
                gain, added = table[255, 0], tint[3 * start : 3 * stop]
                for i in range(len(source)):
                    target[i] = np.uint16(source[i] * gain + added[i]) >> 8
            else:
                for i in range(stop - start):
                    left, across = xs[start + i] >> 8, np.int64(xs[start + i] & 255)
                    top = above[left] * (256 - across) + above[left + 1] * across
                    bottom = below[left] * (256 - across) + below[left + 1] * across
                    step = np.uint8((top * (256 - down) + bottom * down + 32768) >> 16)
                    for channel in range(3):
                        value = source[3 * i + channel] * table[step, 0] + table[step, 1 + channel]
                        target[3 * i + channel] = min((value + 128) >> 8, 255)
